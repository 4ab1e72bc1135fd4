# shellcheck shell=bash
# Compares us with recordings of AMD's library and of real GPUs, which are kept beside the project.
if [[ ! -d ../shared ]]; then
  echo "Skipped: there is no ../shared."
  exit
fi
../shared/conformance/check build/lib/libhsa-amd-aqlprofile64.so --differences test/reference-differences.tsv
python3 test/profiler/decode/check_captures.py build/bin/aqlprof ../shared/traces
python3 test/profiler/metrics/check_counters.py build/bin/aqlprof ../shared/counters
