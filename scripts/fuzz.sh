#!/usr/bin/env bash
# Fuzzes the parsers through SQL, with libFuzzer under ASan and UBSan.
#
# usage: ./dev fuzz [TARGET...] [-OPTION=VALUE...]
#   TARGET         scanner, containers, hlo, names or views; all by default
#   -OPTION=VALUE  for libFuzzer. By default -max_total_time=600 for each; CI has -runs and -seed.
# Run ./dev test first: the profiles that the tests build are the best seeds. Inputs that fail are
# left in build-fuzz/, and build-fuzz/tests/fuzz-TARGET FILE runs one again.
source "$(dirname "$0")/lib/common.sh"

targets=() options=()
for argument; do
  if [[ $argument == -* ]]; then options+=("$argument"); else targets+=("$argument"); fi
done
((${#targets[@]})) || targets=(scanner containers hlo names views)
((${#options[@]})) || options=(-max_total_time=600)

has clang || want clang clang llvm
install_wanted
compgen -G "$(clang -print-resource-dir)/lib/*/libclang_rt.fuzzer*" >/dev/null ||
  want libclang-rt-dev compiler-rt llvm
need_python_packages test
need_build_tools

folder=$build-fuzz
if [[ ! -f $folder/CMakeCache.txt ]] && has ninja; then export CMAKE_GENERATOR=Ninja; fi
run cmake -S "$root" -B "$folder" --log-level=WARNING -DCMAKE_C_COMPILER=clang \
  -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 -DXPROF_TESTS=ON -DXPROF_FUZZ=ON \
  -DXPROF_SANITIZE=address,undefined,fuzzer-no-link
run cmake --build "$folder" --parallel "$cores" --target fuzzers
run "$venv/bin/python" "$root/tests/fuzz/seeds.py" "$folder/seeds"

# Faster without stack traces of allocations; a failing input can be run again for those.
export ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=16 XPROF_THREADS=1
for target in "${targets[@]}"; do
  mkdir -p "$folder/found/$target"
  run "$folder/tests/fuzz-$target" -timeout=25 -verbosity=0 -print_final_stats=1 \
    -artifact_prefix="$folder/$target-" "${options[@]}" \
    "$folder/found/$target" "$folder/seeds/$target"
done
