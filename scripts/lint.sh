#!/usr/bin/env bash
# Checks the format and runs clang-tidy, ruff, mypy and shellcheck.
#
# usage: ./dev lint [PATH...]
source "$(dirname "$0")/lib/common.sh"
source "$root/scripts/lib/sources.sh"

# The other platform's files are not in the build, so nothing says how to compile them.
tidy() {
  chosen=$(grep -v '_windows\.c$' <<<"$chosen") \
    on_files '\.c$' -n 1 -P "$cores" clang-tidy --quiet -p "$build" 2>&1 |
    sed '/ warnings* generated\.$/d'
}

# Tests need no annotations; everything else does.
check_types() {
  chosen=$(grep -Ev '(^|/)(test_[^/]*|conftest)\.py$' <<<"$chosen") \
    on_files '\.py$' "$venv/bin/mypy"
}

failed=
check() {
  echo "+ $1" >&2
  "${@:2}" || failed+=" $1"
}

has clang-format || want clang-format clang-tools-extra clang-format
has clang-tidy || want clang-tidy clang-tools-extra llvm
has shellcheck || want shellcheck ShellCheck shellcheck
choose_files "$@"
need_python_packages test lint python
[[ -z $(files_like '\.c$') ]] || build_project -DXPROF_TESTS=ON

check clang-format on_files '\.[ch]$' clang-format --dry-run --Werror
check ruff-format on_files '\.py$' "$venv/bin/ruff" format --quiet --diff
check ruff on_files '\.py$' "$venv/bin/ruff" check --quiet
check mypy check_types
check shellcheck on_files '\.sh$|^dev$|^\.ci/run$' shellcheck
check clang-tidy tidy
[[ -z $failed ]] || die "failed:$failed"
