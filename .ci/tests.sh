# shellcheck shell=bash
# The README's commands. The benchmarks are only compiled.
source .ci/common.sh

./build.sh test -DAQLPROF_WERROR=ON -DAQLPROF_BUILD_BENCHMARKS=ON
./build.sh demo 2>&1 | tee build/demo.log
grep -Eq '^spin +3 .* 2,?333$' build/demo.log
grep -q '^262144 of 262144 results are right' build/demo.log
