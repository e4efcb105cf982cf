#!/usr/bin/env bash
# Measures time and memory beside xprof-rs and XProf, and prints markdown.
#
# usage: ./dev bench [PATH...] [--only NAME,...] [--workloads NAME,...] [--case GLOB] [--runs N]
#   PATH         a run folder or .xplane.pb file; with none, it makes its own workloads
#   --only       these benchmarks, or "all"; --list names them
#   --workloads  these of its own workloads: tpu, tpu-ops, gpu
#   --case       only the rows whose view or query matches, such as hlo_stats
#   --runs       runs per median (5); a slow command gets fewer
source "$(dirname "$0")/lib/common.sh"

has gtime || [[ $manager != brew && -x /usr/bin/time ]] || want time time gnu-time
need_python_packages bench
build_project -DCMAKE_BUILD_TYPE=Release
XPROF_BUILD=$build PYTHONPATH=$root:$root/tests "$venv/bin/python" -m bench "$@"
