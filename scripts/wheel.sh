#!/usr/bin/env bash
# Builds the Python wheel into dist/.
#
# usage: ./dev wheel [--test [PYTHON...]]
#   --test  then installs it in a fresh environment of each interpreter, and uses it there.
#           The first also gets the extras.
#           A version such as 3.14 stands for conda-forge's. The default is python3.
source "$(dirname "$0")/lib/common.sh"

interpreter() {
  [[ $1 == 3.* ]] || { echo "$1" && return; }
  need_conda_package "$root/build-python-$1" "python=$1"
  echo "$root/build-python-$1/bin/python"
}

# Only a wheel that needs nothing beyond libc gets a manylinux tag without bundled libraries.
tag_for_any_linux() {
  PATH=$venv/bin:$PATH run auditwheel repair --wheel-dir "$root/dist" "$1"
  if "$venv/bin/python" -m zipfile --list "$root"/dist/*.whl | grep '\.libs/'; then
    rm "$root"/dist/*.whl
    die "these libraries have no archive that can go into a shared object; see cmake/Wheel.cmake"
  fi
}

[[ ${1:---test} == --test ]] || die "usage: ./dev wheel [--test [PYTHON...]]"
need_build_tools
need_python_packages test wheel
rm -f "$root"/dist/sqlite_xprof-*.whl "$build"-wheel/*.whl
run "$venv/bin/pip" wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation \
  --config-settings "build-dir=$build-wheel" --wheel-dir "$build-wheel" "$root"
if [[ $(uname) == Linux ]]; then
  tag_for_any_linux "$build"-wheel/*.whl
else
  mkdir -p "$root/dist" && cp "$build"-wheel/*.whl "$root/dist"
fi
wheel=$(echo "$root"/dist/sqlite_xprof-*.whl)
echo "$wheel"

if (($#)); then
  (($# > 1)) || set -- --test python3
  interpreters=
  for name in "${@:2}"; do interpreters+=$(interpreter "$name"):; done
  XPROF_WHEEL=$wheel XPROF_INTERPRETERS=${interpreters%:} \
    run "$venv/bin/python" -m pytest -q -p no:cacheprovider "$root/tests/wheel"
fi
