#!/usr/bin/env bash
# Unpacks those of the packages that are not installed, and what they need, under FOLDER.
# It needs no root and changes nothing outside FOLDER.
#
# usage: unpack_debs.sh FOLDER PACKAGE...
set -euo pipefail
folder=$1

apt_get() {
  apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache" \
    -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)" "$@"
}

mkdir -p "$folder"/{lists/partial,cache/archives/partial,bin}
apt_get update || true # One unreachable source need not be the one with the packages.
apt_get install --download-only --no-install-recommends --no-upgrade "${@:2}"
for package in "$folder"/cache/archives/*.deb; do
  dpkg-deb --extract "$package" "$folder"
done

# The compiler's own libraries may have been unpacked with it.
if [[ -e $folder/usr/bin/protoc-c ]]; then
  printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
    "$(printf '%s:' "$folder"/usr/lib/*-linux-*)$folder/usr/lib" "$folder/usr/bin/protoc-c" \
    >"$folder/bin/protoc-c"
  chmod +x "$folder/bin/protoc-c"
fi
