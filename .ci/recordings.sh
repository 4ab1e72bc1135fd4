# shellcheck shell=bash
# Compares us with recordings of AMD's library and of real GPUs, which are kept beside the project.
# What is absent is named, and the record of our own packets needs nothing from there.
source .ci/common.sh

# with FOLDER WHAT COMMAND...
with() {
  if [[ -d $1 ]]; then
    "${@:3}"
  else
    echo "NOT RUN: the comparison with $2, since there is no $1."
  fi
}

run_tests build --tests-regex '^packet_record$'
with ../shared/conformance "recordings of AMD's library" \
  ../shared/conformance/check build/lib/libhsa-amd-aqlprofile64.so --differences test/reference-differences.tsv
with ../shared/traces "traces from real GPUs" \
  python3 test/profiler/decode/check_captures.py build/bin/aqlprof ../shared/traces
with ../shared/silicon "issue times from real GPUs" \
  python3 test/profiler/decode/check_issues.py build/bin/aqlprof ../shared/traces ../shared/silicon
with ../shared/counters "AMD's counter definitions" \
  python3 test/profiler/metrics/check_counters.py build/bin/aqlprof ../shared/counters
python3 test/profiler/analysis/check_workloads.py build/bin/aqlprof ../shared/silicon/workloads/*
