#include "profiler/analysis/measurement.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.h"

namespace aqlprof::analysis {
namespace {

std::optional<Measurement> as_counter(const metrics::Catalogue& catalogue, std::string_view name) {
  const metrics::CounterBlocks& gpu = catalogue.gpu();
  const metrics::Block* block = nullptr;
  std::optional<uint32_t> event;
  if (const size_t colon = name.find(':'); colon != std::string_view::npos) {
    block = gpu.find_block(name.substr(0, colon));
    event = metrics::parse_index(name.substr(colon + 1));
  } else if (const auto definition = catalogue.look_up(name); definition && !definition->is_metric()) {
    block = gpu.find_block(definition->block);
    event = definition->event;
  }
  if (block == nullptr || !event) return std::nullopt;
  return Measurement{catalogue.name_of(metrics::Counter{block->id, *event}),
                     fmt::format("{}:{}", block->name, *event), block};
}

}  // namespace

std::optional<Measurement> identify(const metrics::Catalogue& catalogue, std::string_view name) {
  if (auto counter = as_counter(catalogue, name)) return counter;
  const size_t stem = name.size() - std::min(name.size(), kBusiestPlace.size());
  const std::string suffix = lower_case(name.substr(stem));
  if (suffix == "_sum" || suffix == kBusiestPlace) {
    if (auto counter = as_counter(catalogue, name.substr(0, stem)))
      return suffix == "_sum" ? counter : Measurement{counter->name + suffix, counter->key + suffix};
  }
  const auto metric = catalogue.look_up(name);
  return metric ? std::optional(Measurement{metric->name, metric->name}) : std::nullopt;
}

}  // namespace aqlprof::analysis
