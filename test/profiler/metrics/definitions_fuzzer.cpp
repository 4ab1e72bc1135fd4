// The input is a file of definitions, as given to -E.
#include <optional>

#include "profiler/metrics/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace aqlprof::metrics;
  std::optional<Catalogue> catalogue;
  try {
    const std::vector<Definition> definitions = parse_definitions(std::string(data, data + size), "file");
    catalogue.emplace(fuzzed_topology(), definitions);
  } catch (const std::runtime_error& error) {
    if (!std::string_view(error.what()).starts_with("file:")) std::abort();
    return 0;
  }
  std::vector<Quantity> quantities;
  for (const auto& [name, definition] : catalogue->definitions()) {
    if (!definition.origin.empty()) quantities.push_back(catalogue->resolve(name));
  }
  plan_and_evaluate(*catalogue, quantities);
  return 0;
}
