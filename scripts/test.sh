#!/usr/bin/env bash
# Runs the tests.
#
# usage: ./dev test [--sanitize | --threads] [--sqlite VERSION] [CTEST_OPTION...]
#   --sanitize        under ASan and UBSan, with leak detection, in build-sanitize/
#   --threads         only the tests of threads, under ThreadSanitizer, in build-threads/
#   --sqlite VERSION  only the SQL and command line tests, on conda-forge's SQLite: 3.37, newest...
#   -R PATTERN        only the test files that match, and so on for ctest's other options
source "$(dirname "$0")/lib/common.sh"

use_sanitizers() {
  if [[ $manager == dnf ]] && ! rpm --quiet -q libasan libubsan; then
    want libasan
    want libubsan
  fi
  build=$build-sanitize
  with_python=
  ctest_options+=(--label-exclude '^python$') # A sanitized extension cannot load into Python.
  cmake_options+=("-DXPROF_SANITIZE=address,undefined" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1)
}

use_thread_sanitizer() {
  if [[ $manager == dnf ]] && ! rpm --quiet -q libtsan; then want libtsan; fi
  build=$build-threads
  build_target=fault-tests
  with_python=
  ctest_options+=(--tests-regex '^faults/threads')
  cmake_options+=(-DXPROF_SANITIZE=thread -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-g1)
}

use_sqlite() {
  local package=sqlite=$1
  [[ $1 != newest ]] || package=sqlite
  export XPROF_SQLITE=$root/build-sqlite-$1
  with_python=
  ctest_options+=(--label-regex '^(sql|cli)$')
  need_conda_package "$XPROF_SQLITE" "$package"
  run "$XPROF_SQLITE/bin/sqlite3" --version
}

# Datasette 1.0 goes in a folder of its own, which the tests put in front of 0.65.
need_python_test_tools() {
  local alpha=$root/build-datasette-1 requirements=$root/scripts/requirements/datasette-1.txt
  has chromium || has chromium-browser || has google-chrome || want chromium
  install_wanted
  need_python_packages python pods
  # The S3 server for the tests of buckets, which skip without it.
  if has micromamba || has mamba || has conda; then
    need_conda_package "$root/build-minio" minio-server
  fi
  cmp -s "$requirements" "$alpha/requirements.txt" && return
  rm -rf "$alpha"
  run "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    --no-warn-conflicts --target "$alpha" -r "$requirements"
  cp "$requirements" "$alpha/requirements.txt"
}

with_python=yes
cmake_options=(-DXPROF_TESTS=ON "-DXPROF_PYTHON=$venv/bin/python")
ctest_options=(--output-on-failure --no-tests=error --parallel "$cores" --timeout 600)
while (($#)); do
  case $1 in
    --sanitize) use_sanitizers ;;
    --threads) use_thread_sanitizer ;;
    --sqlite) shift && use_sqlite "${1:?--sqlite needs a version}" ;;
    *) ctest_options+=("$1") ;;
  esac
  shift
done
[[ -z ${CI:-} ]] || cmake_options+=(-DXPROF_WERROR=ON)

has dot || want graphviz
need_python_packages test
[[ -z $with_python ]] || need_python_test_tools
build_project "${cmake_options[@]}"
cd "$build"
ctest "${ctest_options[@]}"
