#!/usr/bin/env bash
# Builds, then shows the top ops of a small JAX profile, or of yours.
#
# usage: ./dev demo [PATH]
source "$(dirname "$0")/lib/common.sh"

profile=${1:-$root/examples/jax-cpu}
build_project
echo "+ xprof-sql ${profile#"$root"/}" >&2
"$build/xprof-sql" "$profile"
