#!/usr/bin/env bash
# Runs the tests.
#
# usage: ./dev test [--sanitize] [--sqlite VERSION] [CTEST_OPTION...]
#   --sanitize        under ASan and UBSan, with leak detection, in build-sanitize/
#   --sqlite VERSION  only the SQL and command line tests, on conda-forge's SQLite: 3.37, newest...
#   -R PATTERN        only the test files that match, and so on for ctest's other options
source "$(dirname "$0")/lib/common.sh"

use_sanitizers() {
  if [[ $manager == dnf ]] && ! rpm --quiet -q libasan libubsan; then
    want libasan
    want libubsan
  fi
  build=$build-sanitize
  cmake_options+=("-DXPROF_SANITIZE=address,undefined" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1)
}

use_sqlite() {
  local conda package=sqlite=$1
  [[ $1 != newest ]] || package=sqlite
  export XPROF_SQLITE=$root/build-sqlite-$1
  ctest_options+=(--label-regex '^(sql|cli)$')
  if [[ ! -x $XPROF_SQLITE/bin/sqlite3 ]]; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
      die "--sqlite needs micromamba, mamba or conda"
    run "$conda" create --quiet --yes --prefix "$XPROF_SQLITE" --channel conda-forge "$package"
  fi
  run "$XPROF_SQLITE/bin/sqlite3" --version
}

cmake_options=(-DXPROF_TESTS=ON "-DXPROF_PYTHON=$venv/bin/python")
ctest_options=(--output-on-failure --no-tests=error --parallel "$cores" --timeout 600)
while (($#)); do
  case $1 in
    --sanitize) use_sanitizers ;;
    --sqlite) shift && use_sqlite "${1:?--sqlite needs a version}" ;;
    *) ctest_options+=("$1") ;;
  esac
  shift
done
[[ -z ${CI:-} ]] || cmake_options+=(-DXPROF_WERROR=ON)

has dot || want graphviz
need_python_packages test
build_project "${cmake_options[@]}"
cd "$build"
ctest "${ctest_options[@]}"
