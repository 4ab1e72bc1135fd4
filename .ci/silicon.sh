# shellcheck shell=bash
# Compares the simulator's counts with those that real GPUs measured, which are kept beside the project.
if [[ ! -d ../shared/silicon ]]; then
  echo "NOT RUN: the comparison with real GPUs' counters, since there is no ../shared/silicon."
  exit
fi
source .ci/common.sh
mkdir -p build/ci

# With no runtime, and so for gfx950 too, which ROCR 6.3 does not know.
if ! build/test/simulator/model/compare_with_silicon ../shared/silicon >build/ci/silicon.md; then
  grep FAILED build/ci/silicon.md
  exit 1
fi
if grep '^| gfx[0-9a-f]*/' docs/simulated-counters.md | grep -vFxf build/ci/silicon.md; then
  echo "Those rows of docs/simulated-counters.md are out of date. build/ci/silicon.md has today's."
  exit 1
fi

with_newer_rocr ../shared/silicon/check build/bin/aqlprof | tee build/ci/silicon.log
if grep ': skipped' build/ci/silicon.log | grep -v ^gfx950/; then exit 1; fi
