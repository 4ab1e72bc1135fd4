#include "profiler/sampling/pass_values.h"

#include <algorithm>

namespace aqlprof::sampling {
namespace {

std::vector<metrics::Sample> one_layout(const std::vector<std::vector<metrics::Sample>>& layouts) {
  std::vector<metrics::Sample> all;
  for (uint32_t pass = 0; pass < layouts.size(); ++pass) {
    for (const metrics::Sample& sample : layouts[pass]) all.push_back({sample.event, sample.place, pass});
  }
  return all;
}

// As the evaluator chooses: the first pass that has all inputs, or else the first that has each.
std::vector<size_t> passes_for(const metrics::Quantity& quantity, const metrics::Plan& plan) {
  std::vector<size_t> passes;
  if (quantity.inputs.empty()) return passes;
  std::vector<metrics::Counter> lacking = quantity.inputs;
  for (size_t pass = 0; pass < plan.passes.size(); ++pass) {
    const auto is_counted = [&](const metrics::Counter& input) {
      return std::ranges::any_of(plan.passes[pass].counters, [&](metrics::Counter counter) {
        if (!counter.instance) counter.instance = input.instance;
        if (!input.source) counter.source.reset();
        return counter == input;
      });
    };
    if (std::ranges::all_of(quantity.inputs, is_counted)) return {pass};
    if (std::erase_if(lacking, is_counted) > 0) passes.push_back(pass);
  }
  return passes;
}

}  // namespace

PassValues::PassValues(std::vector<metrics::Quantity> quantities, const metrics::Plan& plan,
                       const std::vector<std::vector<metrics::Sample>>& layouts)
    : quantities_(std::move(quantities)), evaluator_(quantities_, one_layout(layouts)) {
  for (const metrics::Quantity& quantity : quantities_) passes_.push_back(passes_for(quantity, plan));
  for (const auto& layout : layouts) starts_.push_back(starts_.back() + layout.size());
  counts_.resize(starts_.back());
}

const metrics::Evaluator& PassValues::evaluate() {
  evaluator_.evaluate(counts_);
  return evaluator_;
}

bool is_tied_to_queues(const metrics::CounterBlocks& gpu, const metrics::Quantity& quantity) {
  return std::ranges::any_of(quantity.inputs, [&](const metrics::Counter& input) {
    return gpu.block(input.block).name.starts_with("SQ");
  });
}

}  // namespace aqlprof::sampling
