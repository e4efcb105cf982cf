# Installs what is missing: system packages with apt, dnf or brew, and Python ones into $venv.
#
#   has dot || want graphviz
#   install_wanted
# shellcheck shell=bash

manager=
for candidate in brew dnf apt-get; do
  if has $candidate; then manager=$candidate; fi
done

# macOS's own SQLite cannot load extensions, and Homebrew keeps its SQLite and LLVM off the paths.
if [[ $manager == brew ]]; then
  brew=$(brew --prefix)
  export PATH=$brew/opt/sqlite/bin:$PATH:$brew/opt/llvm/bin
  export CPATH=$brew/include${CPATH:+:$CPATH}
  export CMAKE_PREFIX_PATH=$brew/opt/sqlite:$brew${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
fi

wanted=()

# want APT_PACKAGE [DNF_PACKAGE [BREW_FORMULA]]: a name left out is the same as the one before.
want() {
  case $manager in
    dnf) wanted+=("${2:-$1}") ;;
    brew) wanted+=("${3:-${2:-$1}}") ;;
    *) wanted+=("$1") ;;
  esac
}

as_root() {
  if ((EUID == 0)); then
    run "$@"
  elif has sudo; then
    run sudo "$@"
  else
    die "run this as root, then try again: $*"
  fi
}

install_wanted() {
  ((${#wanted[@]})) || return 0
  case $manager in
    apt-get)
      as_root apt-get update -qq
      as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${wanted[@]}"
      ;;
    dnf) as_root dnf install -y "${wanted[@]}" ;;
    brew) run brew install "${wanted[@]}" ;;
    *) die "found no apt, dnf or brew; install your system's equivalent of: ${wanted[*]}" ;;
  esac
  wanted=()
}

has_header() { "${CC:-cc}" -E -x c - <<<"#include <$1>" &>/dev/null; }

shell_loads_extensions() { [[ $(sqlite3 :memory: .help 2>&1) == *.load* ]]; }

need_build_tools() {
  has "${CC:-cc}" || want gcc
  has_header stdio.h || want libc6-dev glibc-devel gcc
  has cmake || want cmake
  has ninja || has make || want ninja-build ninja-build ninja
  has protoc-gen-c || want protobuf-c-compiler protobuf-c-compiler protobuf-c
  has protoc-c || has protoc || want protobuf-compiler protobuf-compiler protobuf
  has_header protobuf-c/protobuf-c.h || want libprotobuf-c-dev protobuf-c-devel protobuf-c
  has_header sqlite3ext.h || want libsqlite3-dev sqlite-devel sqlite
  has_header zlib.h || want zlib1g-dev zlib-devel zlib
  has_header zstd.h || want libzstd-dev libzstd-devel zstd
  has_header brotli/decode.h || want libbrotli-dev brotli-devel brotli
  shell_loads_extensions || want sqlite3 sqlite
  install_wanted
}

# Many Python builds, pyenv's and macOS's among them, cannot load SQLite extensions.
find_python() {
  local python probe='import ensurepip, sqlite3, sys
assert sys.version_info >= (3, 10) and sqlite3.Connection.enable_load_extension'
  for python in python3 /usr/bin/python3 python3.{14,13,12,11,10}; do
    if "$python" -c "$probe" &>/dev/null; then command -v "$python" && return; fi
  done
  return 1
}

# need_python_packages NAME...: installs scripts/requirements/NAME.txt unless it already has.
need_python_packages() {
  local name python requirements
  if [[ ! -x ${venv:?}/bin/pip ]]; then
    find_python >/dev/null || want python3-venv python3.12 python
    install_wanted
    python=$(find_python) || die "found no Python 3.10 or later that can load SQLite extensions"
    run "$python" -m venv "$venv"
  fi
  for name; do
    requirements=${root:?}/scripts/requirements/$name.txt
    [[ -f $venv/$name.txt && $(<"$requirements") == "$(<"$venv/$name.txt")" ]] && continue
    run "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$requirements"
    cp "$requirements" "$venv/$name.txt"
  done
}

# need_conda_package PREFIX PACKAGE: installs conda-forge's package there unless it already has.
need_conda_package() {
  local conda
  [[ ! -d $1/bin ]] || return 0
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "$2 needs micromamba, mamba or conda"
  run "$conda" create --quiet --yes --prefix "$1" --channel conda-forge "$2"
}
