#include "profiler/metrics/listing.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/escape.h"
#include "base/words.h"

namespace aqlprof::metrics {
namespace {

using Json = nlohmann::ordered_json;
constexpr int kListingVersion = 1;

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

bool matches(const std::string& pattern, const std::string& name) {
  const bool is_whole = pattern.find_first_of("*?") != std::string::npos;
  return fnmatch((is_whole ? pattern : "*" + pattern + "*").c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

// One meaning of a name, and the targets on which it has that meaning.
struct Entry {
  const Definition* definition;
  std::vector<std::string> targets;
};

// Counters before metrics, each by name.
std::vector<Entry> matching_entries(std::span<const Catalogue> catalogues,
                                    const std::vector<std::string>& patterns) {
  std::map<std::tuple<bool, std::string, std::string, std::string, uint32_t, std::string>, Entry> entries;
  std::set<std::string> matched;
  std::set<std::string_view> names;
  for (const Catalogue& catalogue : catalogues) {
    for (const auto& [name, definition] : catalogue.definitions()) {
      names.insert(name);
      bool wanted = patterns.empty();
      for (const std::string& pattern : patterns) {
        if (!matches(pattern, name)) continue;
        matched.insert(pattern);
        wanted = true;
      }
      if (!wanted) continue;
      Entry& entry = entries[{definition.is_metric(), name, definition.formula, definition.block,
                              definition.event, definition.unit}];
      entry.definition = &definition;
      entry.targets.push_back(catalogue.gpu().topology().target);
    }
  }
  for (const std::string& pattern : patterns) {
    if (matched.contains(pattern)) continue;
    throw UnknownName(catalogues.size() == 1 ? catalogues[0].explain_unknown(pattern)
                                             : "no counter or metric matches " + in_quotes(pattern) +
                                                   suggestion(pattern, {names.begin(), names.end()}));
  }
  std::vector<Entry> ordered;
  ordered.reserve(entries.size());
  for (auto& [key, entry] : entries) ordered.push_back(std::move(entry));
  return ordered;
}

Json gpu_json(const CounterBlocks& gpu) {
  const Topology& topology = gpu.topology();
  Json blocks = Json::array();
  for (const Block& block : gpu.blocks()) {
    blocks.push_back({{"name", block.name}, {"instances", block.instances}, {"slots", block.slots}});
  }
  return {{"target", topology.target},
          {"xccs", topology.xcc_count},
          {"engines", topology.se_count},
          {"compute_units", topology.cu_count},
          {"blocks", blocks}};
}

std::string entries_json(std::span<const Catalogue> catalogues, const std::vector<Entry>& entries) {
  Json json = {{"format_version", kListingVersion},
               {"gpus", Json::array()},
               {"counters", Json::array()},
               {"metrics", Json::array()}};
  for (const Catalogue& catalogue : catalogues) json["gpus"].push_back(gpu_json(catalogue.gpu()));
  for (const auto& [definition, targets] : entries) {
    Json item = {{"name", definition->name}};
    if (definition->is_metric()) {
      item["formula"] = definition->formula;
    } else {
      item["block"] = definition->block;
      item["event"] = definition->event;
    }
    item.update({{"unit", definition->unit}, {"description", definition->description}, {"targets", targets}});
    json[definition->is_metric() ? "metrics" : "counters"].push_back(std::move(item));
  }
  return dump(json);
}

std::string entries_text(size_t catalogue_count, const std::vector<Entry>& entries) {
  std::string text;
  const Definition* previous = nullptr;
  for (const auto& [definition, targets] : entries) {
    if (previous == nullptr || previous->is_metric() != definition->is_metric()) {
      text += fmt::format("{}{} of {}\n", previous != nullptr ? "\n" : "",
                          definition->is_metric() ? "Metrics" : "Counters",
                          catalogue_count == 1 ? targets[0] : fmt::format("{} targets", catalogue_count));
    }
    if (previous == nullptr || previous->name != definition->name || previous->unit != definition->unit) {
      text +=
          "\n" + definition->name + (definition->unit.empty() ? "" : " (" + definition->unit + ")") + "\n";
      if (!definition->description.empty()) text += "    " + definition->description + "\n";
    }
    text += "    = " + (definition->is_metric() ? one_line(definition->formula)
                                                : fmt::format("{}:{}", definition->block, definition->event));
    text += targets.size() == catalogue_count ? "\n" : fmt::format("  on {}\n", fmt::join(targets, " "));
    previous = definition;
  }
  return text;
}

std::vector<std::string> names_at(std::span<const Quantity> quantities, const std::vector<size_t>& indices) {
  std::vector<std::string> names;
  names.reserve(indices.size());
  for (const size_t index : indices) names.push_back(quantities[index].name);
  return names;
}

std::string plan_json(const Catalogue& catalogue, std::span<const Quantity> quantities, const Plan& plan) {
  Json passes = Json::array();
  for (const Pass& pass : plan.passes) {
    Json counters = Json::array();
    for (const Counter& counter : pass.counters) {
      counters.push_back({{"name", catalogue.name_of(counter)},
                          {"block", catalogue.gpu().block(counter.block).name},
                          {"event", counter.id},
                          {"instance", counter.instance ? Json(*counter.instance) : Json()},
                          {"accumulation", counter.accumulation}});
    }
    passes.push_back({{"counters", counters}, {"gives", names_at(quantities, pass.quantities)}});
  }
  return dump({{"format_version", kListingVersion},
               {"target", catalogue.gpu().topology().target},
               {"passes", passes},
               {"lower_bound", plan.lower_bound},
               {"split", names_at(quantities, plan.split)}});
}

std::string plan_text(const Catalogue& catalogue, std::span<const Quantity> quantities, const Plan& plan) {
  const size_t count = plan.passes.size();
  std::string text =
      fmt::format("{} {} on {}", count, count == 1 ? "pass" : "passes", catalogue.gpu().topology().target);
  if (count > 1) {
    text += count == plan.lower_bound ? ", the fewest possible"
                                      : fmt::format("; no plan has under {}", plan.lower_bound);
  }
  text += "\n";
  for (size_t i = 0; i < count; ++i) {
    std::map<std::string, std::string> by_block;
    for (const Counter& counter : plan.passes[i].counters) {
      by_block[catalogue.gpu().block(counter.block).name] += " " + catalogue.name_of(counter);
    }
    text += fmt::format("\nPass {}\n", i + 1);
    for (const auto& [block, names] : by_block) text += fmt::format("  {:<7}{}\n", block, names);
    std::vector<size_t> metrics = plan.passes[i].quantities;
    std::erase_if(metrics, [&](size_t index) { return quantities[index].formula.empty(); });
    if (!metrics.empty())
      text += fmt::format("  metrics {}\n", fmt::join(names_at(quantities, metrics), " "));
  }
  if (!plan.split.empty()) {
    text += fmt::format("\nToo large for one pass, so computed from several runs: {}\n",
                        fmt::join(names_at(quantities, plan.split), " "));
  }
  return text;
}

}  // namespace

std::string list_catalogues(std::span<const Catalogue> catalogues, const std::vector<std::string>& patterns,
                            ListingFormat format) {
  const std::vector<Entry> entries = matching_entries(catalogues, patterns);
  return format == ListingFormat::kJson ? entries_json(catalogues, entries)
                                        : entries_text(catalogues.size(), entries);
}

std::string list_plan(const Catalogue& catalogue, std::span<const Quantity> quantities, const Plan& plan,
                      ListingFormat format) {
  return (format == ListingFormat::kJson ? plan_json : plan_text)(catalogue, quantities, plan);
}

}  // namespace aqlprof::metrics
