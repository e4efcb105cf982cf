#!/usr/bin/env bash
# Formats C and Python files in place.
#
# usage: ./dev format [PATH...]
source "$(dirname "$0")/lib/common.sh"
source "$root/scripts/lib/sources.sh"

has clang-format || want clang-format clang-tools-extra clang-format
choose_files "$@"
need_python_packages lint

on_files '\.[ch]$' clang-format -i
on_files '\.py$' "$venv/bin/ruff" check --quiet --select I --fix
on_files '\.py$' "$venv/bin/ruff" format --quiet
