#!/usr/bin/env bash
# Builds for Windows and macOS with zig, and tests the Windows build under wine.
#
# usage: ./dev cross [windows] [macos]
#
# The results are in build-cross/SYSTEM. It needs Debian or Ubuntu, whose source packages provide
# the libraries for the other systems.
source "$(dirname "$0")/lib/common.sh"

cross=$root/build-cross
sources=$cross/sources
libraries=(brotli libzstd protobuf-c sqlite3 zlib)

# Runs apt-get on the source packages of this system's release, with lists of its own.
apt_for_sources() {
  run apt-get -qq -o "Dir::Etc::SourceList=$sources/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o "Dir::State::Lists=$sources/apt/lists" -o "Dir::Cache=$sources/apt" \
    -o "APT::Sandbox::User=$(id -un)" "$@"
}

# protobuf-c's library must be of the version of its compiler, so all come from one release.
fetch_sources() {
  local release mirror library components=(main)
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016  # The variable is apt's.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
  [[ $mirror ]] || die "apt has no source for the release '$release'"
  mkdir -p "$sources/apt/lists/partial"
  if grep -qx ID=ubuntu /etc/os-release; then components+=(universe); fi
  echo "deb-src $mirror $release ${components[*]}" >"$sources/apt/sources.list"
  apt_for_sources update
  (cd "$sources" && apt_for_sources source --download-only "${libraries[@]}")
  for library in "${libraries[@]}"; do
    mkdir -p "$sources/$library"
    tar -xf "$sources/$library"_*.orig.tar.*[z2] -C "$sources/$library" --strip-components=1
  done
  (cd "$sources/sqlite3" && ./configure --disable-tcl && make shell.c sqlite3.c) >/dev/null
}

# zig_tool FILE ARGUMENT...: CMake wants each tool to be one program.
zig_tool() {
  printf '#!/bin/sh\nexec %q -m ziglang %s "$@"\n' "$venv/bin/python" "${*:2}" >"$1"
  chmod +x "$1"
}

# build_for FOLDER CMAKE_SYSTEM ZIG_TARGET
build_for() {
  local folder=$cross/$1 tools=$cross/$1-tools
  mkdir -p "$tools"
  zig_tool "$tools/cc" cc -target "$3"
  zig_tool "$tools/ar" ar
  zig_tool "$tools/ranlib" ranlib
  local options=(
    --log-level=WARNING --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release "-DCMAKE_SYSTEM_NAME=$2"
    "-DCMAKE_C_COMPILER=$tools/cc" "-DCMAKE_AR=$tools/ar" "-DCMAKE_RANLIB=$tools/ranlib"
    -DCMAKE_INSTALL_NAME_TOOL=true -DCMAKE_C_FLAGS_RELEASE="-O2 -g0 -DNDEBUG"
  )
  # zig ignores -bundle, and SQLite loads a shared library just as well.
  if [[ $2 == Darwin ]]; then options+=(-DCMAKE_MODULE_LINKER_FLAGS=-shared); fi
  if has ninja; then options+=(-G Ninja); fi
  run cmake -S "$root/cmake/cross" -B "$tools/build" "${options[@]}" "-DSOURCES=$sources" \
    "-DCMAKE_INSTALL_PREFIX=$tools/usr" -DCMAKE_INSTALL_MESSAGE=NEVER
  run cmake --build "$tools/build" --parallel "$cores" --target install
  run cmake -S "$root" -B "$folder" "${options[@]}" "-DCMAKE_PREFIX_PATH=$tools/usr" \
    -DXPROF_WERROR=ON -DXPROF_WITH_BROTLI=ON -DXPROF_WITH_ZSTD=ON
  run cmake --build "$folder" --parallel "$cores"
}

test_under_wine() {
  has wine || want wine
  dpkg -s wine64 &>/dev/null || want wine64
  need_python_packages test
  install_wanted
  build_project
  XPROF_CROSS=$cross run "$venv/bin/python" -m pytest -q "$root/tests/windows"
}

[[ $manager == apt-get ]] || die "cross-building needs Debian or Ubuntu"
has make || want make
has tclsh || want tcl
has bzip2 || want bzip2
has xz || want xz-utils
need_build_tools
need_python_packages cross
[[ -f $sources/sqlite3/sqlite3.c ]] || fetch_sources

(($#)) || set -- windows macos
for system; do
  case $system in
    windows)
      build_for windows Windows x86_64-windows-gnu
      test_under_wine
      ;;
    macos) build_for macos Darwin aarch64-macos ;;
    *) die "usage: ./dev cross [windows] [macos]" ;;
  esac
done
