# shellcheck shell=bash
# A quick seeded run of each fuzzer.
source .ci/common.sh

configure_with_clang clang
cmake --build build/ci/clang --parallel "$(nproc)" --target fuzz_tests
run_tests build/ci/clang -L fuzz
