# shellcheck shell=bash
# The README's commands. The benchmarks are only compiled.
source .ci/common.sh

./build.sh test -DAQLPROF_WERROR=ON -DAQLPROF_BUILD_BENCHMARKS=ON
expect_line '^spin +3 .* 2333$' ./build.sh demo
