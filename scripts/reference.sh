#!/usr/bin/env bash
# Writes docs/reference.md from the documentation in ext/tables/ and sql/.
#
# usage: ./dev reference [--check]
#   --check  fail if the page is out of date, and change nothing
source "$(dirname "$0")/lib/common.sh"

page=$root/docs/reference.md
need_python_packages
build_project
"$venv/bin/python" "$root/scripts/reference.py" "$build/xprof" >"$build/reference.md"
case ${1:-} in
  "") run cp "$build/reference.md" "$page" ;;
  --check) diff -u "$page" "$build/reference.md" || die "out of date: run ./dev reference" ;;
  *) die "unknown option $1" ;;
esac
