#!/usr/bin/env bash
# Builds build/xprof.so and build/xprof-sql.
#
# usage: ./dev build [CMAKE_OPTION...]
source "$(dirname "$0")/lib/common.sh"

build_project "$@"
