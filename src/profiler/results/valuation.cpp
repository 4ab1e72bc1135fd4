#include "profiler/results/valuation.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "profiler/metrics/catalogue.h"

namespace aqlprof::results {

namespace {

Origin origin_of(const metrics::Quantity& quantity, const metrics::Catalogue& catalogue, const Run& run,
                 const Agent& agent) {
  if (!run.simulated) return Origin::kMeasured;
  if (agent.origins.empty()) return Origin::kSimulated;
  const bool uses_time = std::ranges::any_of(quantity.steps, [](const metrics::Step& step) {
    return step.operation == metrics::Operation::kVariable &&
           metrics::kDispatchVariables[step.input] == "duration";
  });
  Origin origin = !uses_time ? Origin::kCounted : run.executed ? Origin::kEstimated : Origin::kPattern;
  for (const metrics::Counter& input : quantity.inputs) {
    const std::string& block = catalogue.gpu().block(input.block).name;
    const auto found = agent.origins.find(fmt::format("{}:{}", block, input.id));
    origin =
        std::max(origin, found == agent.origins.end() ? Origin::kSimulated : origin_named(found->second));
  }
  return origin;
}

// All that the columns depend on. A GPU's address and serial numbers are not among it.
std::string likeness_of(const Run& run, const Agent& agent) {
  std::string text = fmt::format("{} {} {} {} {} {}", agent.name, agent.requests, agent.cu_masks,
                                 agent.origins, run.simulated, run.executed);
  for (const auto& [key, value] : agent.properties) {
    if (!key.ends_with("_id") && key != "domain" && key != "drm_render_minor" && key != "simd_id_base")
      text += fmt::format(" {}={}", key, value);
  }
  for (const metrics::Definition& own : run.definitions) {
    text += fmt::format(
        " {}", std::tie(own.name, own.block, own.event, own.formula, own.unit, own.description, own.targets));
  }
  return text;
}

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
  for (Column& column : columns) {
    const metrics::Quantity& quantity = column.quantity;
    if (quantity.formula.empty()) column.block = catalogue.gpu().block(quantity.inputs.at(0).block).name;
    column.origin = origin_of(quantity, catalogue, run, agent);
  }
  return columns;
}

}  // namespace

const std::vector<Column>& ColumnCache::of(const Run& run, const Agent& agent) {
  const auto [entry, is_new] = columns_.try_emplace(likeness_of(run, agent));
  if (is_new) entry->second = resolve_columns(run, agent);
  return entry->second;
}

std::vector<std::pair<size_t, std::string>> find_columns(const Device& device,
                                                         const std::vector<std::string>& requests) {
  std::vector<std::pair<size_t, std::string>> found;
  if (device.columns.empty()) return found;
  const metrics::Catalogue catalogue(device.agent->topology(), device.run->definitions);
  std::vector<metrics::Catalogue::Refusal> lacking;
  for (const metrics::Quantity& quantity : catalogue.resolve_all(requests, &lacking)) {
    // An accumulator has another name in the whole run if an earlier list had one too.
    const bool accumulates = quantity.name.starts_with("SQ_ACCUM_PREV");
    const auto column = std::ranges::find_if(device.columns, [&](const Column& each) {
      return each.requested && each.quantity.inputs == quantity.inputs &&
             (accumulates || each.quantity.name == quantity.name);
    });
    if (column != device.columns.end()) found.emplace_back(column - device.columns.begin(), quantity.name);
  }
  return found;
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
