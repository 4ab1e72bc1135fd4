// The input is a list of names and formulas, as given to `aqlprof plan`.
#include "profiler/metrics/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace aqlprof::metrics;
  static const Catalogue catalogue(fuzzed_topology());
  std::vector<Quantity> quantities;
  try {
    quantities = catalogue.resolve_all(split_requests({std::string(data, data + size)}));
  } catch (const std::runtime_error&) {
    return 0;
  }
  plan_and_evaluate(catalogue, quantities);
  return 0;
}
