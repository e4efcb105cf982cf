# What every script of ./dev starts with. Works in macOS's bash 3.2.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${XPROF_BUILD:-$root/build}
venv=${XPROF_VENV:-$root/.venv}
cores=$(getconf _NPROCESSORS_ONLN)

has() { command -v "$1" >/dev/null; }

die() {
  echo "dev: $*" >&2
  exit 1
}

# Shows a command and runs it. Its output goes to stderr, which leaves stdout to the result.
run() {
  local shown=${*//"$root/"/}
  echo "+ ${shown//"$root"/.}" >&2
  "$@" >&2
}

source "$root/scripts/lib/install.sh"

# build_project [CMAKE_OPTION...]: builds $build_target, or everything, into $build.
build_project() {
  need_build_tools
  if [[ ! -f $build/CMakeCache.txt ]] && has ninja; then set -- -G Ninja "$@"; fi
  run cmake -S "$root" -B "$build" --log-level=WARNING "$@"
  run cmake --build "$build" --parallel "$cores" --target "${build_target:-all}"
}
