# shellcheck shell=bash
# clang-tidy over the unity sources, so that it reads the heavy headers once for each target.
source .ci/common.sh

configure_with_clang tidy
run-clang-tidy-14 -quiet -j "$(nproc)" -p build/ci/tidy -clang-tidy-binary clang-tidy-14
