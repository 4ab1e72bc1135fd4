#include "profiler/results/valuation.h"

#include <algorithm>

#include "profiler/metrics/catalogue.h"

namespace aqlprof::results {

std::vector<Column> resolve_columns(const Run& run, const Agent& agent) {
  std::vector<Column> columns;
  if (agent.requests.empty()) return columns;
  const metrics::Catalogue catalogue(agent.topology(), run.definitions);
  std::vector<metrics::Catalogue::Refusal> lacking;  // the run has named them already
  const auto quantities = catalogue.resolve_all(agent.requests, &lacking);
  for (const metrics::Quantity& quantity : quantities) columns.push_back({quantity, true});

  for (const metrics::Quantity& quantity : quantities) {
    for (const metrics::Counter& input : quantity.inputs) {
      const std::string name = catalogue.name_of(input);
      const auto is_input = [&](const Column& column) {
        const metrics::Quantity& known = column.quantity;
        return known.name == name || (known.formula.empty() && known.inputs == std::vector{input});
      };
      if (std::ranges::any_of(columns, is_input)) continue;
      columns.push_back({catalogue.quantity_of(input)});
    }
  }
  return columns;
}

Valuation::Valuation(const Replays& replays, uint32_t gpu, std::vector<Column>& columns) : replays_(replays) {
  for (const Column& column : columns) quantities_.push_back(column.quantity);
  Layouts all;
  for (const Recording& recording : replays) {
    for (const auto& [id, layout] : recording.layouts) {
      const auto place = recording.gpus.find(layout.node);
      if (place != recording.gpus.end() && place->second == gpu) all.push_back(&layout);
    }
  }
  const metrics::Evaluator& whole = evaluators_.emplace(all, make_evaluator(all)).first->second;
  for (size_t i = 0; i < columns.size(); ++i) columns[i].places = whole.places(i);
}

const metrics::Evaluator* Valuation::evaluate(const Joined& joined) {
  const auto is_selected = [](const records::Dispatch* part) { return part != nullptr && part->selected; };
  if (quantities_.empty() || std::ranges::none_of(joined.dispatches, is_selected)) return nullptr;

  layouts_.clear();
  samples_.clear();
  for (size_t i = 0; i < replays_.size(); ++i) {
    const records::Dispatch* part = joined.dispatches[i];
    if (part == nullptr || part->layout == 0) continue;
    layouts_.push_back(&replays_[i].layouts.at(part->layout));
    samples_.insert(samples_.end(), part->values.begin(), part->values.end());
  }
  auto found = evaluators_.find(layouts_);
  if (found == evaluators_.end()) found = evaluators_.emplace(layouts_, make_evaluator(layouts_)).first;
  const records::Dispatch& first = *joined.dispatches[joined.first];
  found->second.evaluate(samples_, dispatch_values(replays_[joined.first].kernels.at(first.kernel), first));
  return &found->second;
}

metrics::Evaluator Valuation::make_evaluator(const Layouts& layouts) const {
  std::vector<metrics::Sample> samples;
  for (uint32_t pass = 0; pass < layouts.size(); ++pass) {
    for (const metrics::Sample& sample : layouts[pass]->samples) {
      samples.push_back({sample.event, sample.place, pass});
    }
  }
  return {quantities_, samples};
}

}  // namespace aqlprof::results
