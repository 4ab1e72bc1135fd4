#include "profiler/metrics/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/escape.h"
#include "base/readable.h"
#include "base/words.h"

namespace aqlprof::metrics {
namespace {

using Json = nlohmann::ordered_json;
constexpr int kListingVersion = 1;

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

// Remembers which patterns have matched.
class Filter {
 public:
  explicit Filter(const std::vector<std::string>& patterns) : patterns_(patterns) {}

  bool takes(const std::string& name) {
    names_.insert(name);
    bool wanted = patterns_.empty();
    for (const std::string& pattern : patterns_) {
      if (!matches_pattern(has_wildcard(pattern) ? pattern : "*" + pattern + "*", name)) continue;
      matched_.insert(pattern);
      wanted = true;
    }
    return wanted;
  }

  bool found_nothing() const { return !patterns_.empty() && matched_.empty(); }

  std::vector<std::string> unmatched() const {
    std::vector<std::string> rest = patterns_;
    std::erase_if(rest, [&](const std::string& pattern) { return matched_.contains(pattern); });
    return rest;
  }

  std::string suggestion_for(const std::string& pattern) const {
    return suggestion(pattern, {names_.begin(), names_.end()});
  }

 private:
  const std::vector<std::string>& patterns_;
  std::set<std::string> matched_;
  std::set<std::string> names_;
};

// One meaning of a name, and the targets on which it has that meaning.
struct Entry {
  Definition definition;
  std::vector<std::string> targets;
};

// Counters before metrics, each by name.
std::vector<Entry> matching_entries(std::span<const Catalogue> catalogues, Filter& filter) {
  std::map<std::tuple<bool, std::string, std::string, std::string, uint32_t, std::string>, Entry> entries;
  const auto add = [&](const Catalogue& catalogue, const Definition& each) {
    if (!filter.takes(each.name)) return;
    Entry& entry = entries[{each.is_metric(), each.name, each.formula, each.block, each.event, each.unit}];
    entry.definition = each;
    entry.targets.push_back(catalogue.gpu().topology().target);
  };
  for (const Catalogue& catalogue : catalogues) {
    for (const auto& [name, definition] : catalogue.definitions()) add(catalogue, definition);
  }
  for (const std::string& pattern : filter.unmatched()) {
    for (const Catalogue& catalogue : catalogues) {
      if (const auto spelt_out = catalogue.look_up(pattern)) add(catalogue, *spelt_out);
    }
  }
  std::vector<Entry> ordered;
  ordered.reserve(entries.size());
  for (auto& [key, entry] : entries) ordered.push_back(std::move(entry));
  return ordered;
}

// How many values one counter of the block has, over the whole GPU.
size_t place_count(const CounterBlocks& gpu, const Block& block) {
  return block.instances == 0 ? 0 : gpu.samples(gpu.events({block.id})).size();
}

std::string caveat_of(const Block& block) {
  return block.instances == 0 ? "is not on this chip" : block.caveat;
}

Json gpu_json(const CounterBlocks& gpu) {
  const Topology& topology = gpu.topology();
  Json blocks = Json::array();
  for (const Block& block : gpu.blocks()) {
    blocks.push_back({{"name", block.name},
                      {"instances", block.instances},
                      {"slots", block.slots},
                      {"places", place_count(gpu, block)},
                      {"description", block.description},
                      {"caveat", caveat_of(block)}});
  }
  return {{"target", topology.target},
          {"xccs", topology.xcc_count},
          {"engines", topology.se_count},
          {"compute_units", topology.cu_count},
          {"blocks", blocks},
          {"unsupported_blocks", gpu.refused_blocks()}};
}

std::string blocks_text(const CounterBlocks& gpu, Filter& filter) {
  std::string rows;
  for (const Block& block : gpu.blocks()) {
    if (!filter.takes(block.name)) continue;
    const std::string caveat = caveat_of(block);
    rows += fmt::format("{:<12}{:>5}{:>11}{:>8}  {}{}\n", block.name, block.slots, block.instances,
                        place_count(gpu, block), block.description, caveat.empty() ? "" : ". It " + caveat);
  }
  for (const auto& [name, reason] : gpu.refused_blocks()) {
    if (filter.takes(name)) rows += fmt::format("{:<12}Not supported: {}\n", name, reason);
  }
  if (rows.empty()) return "";
  return fmt::format("Blocks of {}\n\nBlock       Slots  Instances  Places\n{}\n", gpu.topology().target,
                     rows);
}

std::string sets_text(std::span<const NamedSet> sets) {
  std::string text;
  for (size_t i = 0; i < sets.size(); ++i) {
    const NamedSet& set = sets[i];
    if (i == 0 || sets[i - 1].target != set.target)
      text += fmt::format("{}Sets of {}, for `run --set`\n\n", i == 0 ? "" : "\n", set.target);
    text +=
        fmt::format("{:<11} {:>9}  {}\n", set.name, counted(set.passes, "pass  ", "passes"), set.description);
  }
  return text.empty() ? "" : text + "\n";
}

std::string entries_json(std::span<const Catalogue> catalogues, std::span<const NamedSet> sets,
                         const std::vector<Entry>& entries) {
  Json json = {{"format_version", kListingVersion},
               {"gpus", Json::array()},
               {"sets", Json::array()},
               {"counters", Json::array()},
               {"metrics", Json::array()}};
  for (const Catalogue& catalogue : catalogues) json["gpus"].push_back(gpu_json(catalogue.gpu()));
  for (const NamedSet& set : sets) {
    json["sets"].push_back({{"name", set.name},
                            {"description", set.description},
                            {"target", set.target},
                            {"counters", set.counters},
                            {"passes", set.passes}});
  }
  for (const auto& [definition, targets] : entries) {
    Json item = {{"name", definition.name}};
    if (definition.is_metric()) {
      item["formula"] = definition.formula;
    } else {
      item["block"] = definition.block;
      item["event"] = definition.event;
    }
    item.update({{"unit", definition.unit}, {"description", definition.description}, {"targets", targets}});
    json[definition.is_metric() ? "metrics" : "counters"].push_back(std::move(item));
  }
  return dump(json);
}

std::string entries_text(size_t catalogue_count, const std::vector<Entry>& entries) {
  std::string text;
  const Definition* previous = nullptr;
  for (const auto& [definition, targets] : entries) {
    if (previous == nullptr || previous->is_metric() != definition.is_metric()) {
      text += fmt::format("{}{} of {}\n", previous != nullptr ? "\n" : "",
                          definition.is_metric() ? "Metrics" : "Counters",
                          catalogue_count == 1 ? targets[0] : fmt::format("{} targets", catalogue_count));
    }
    if (previous == nullptr || previous->name != definition.name || previous->unit != definition.unit) {
      text += "\n" + definition.name + (definition.unit.empty() ? "" : " (" + definition.unit + ")") + "\n";
      if (!definition.description.empty()) text += "    " + definition.description + "\n";
    }
    text += "    = " + (definition.is_metric() ? one_line(definition.formula)
                                               : fmt::format("{}:{}", definition.block, definition.event));
    text += targets.size() == catalogue_count ? "\n" : fmt::format("  on {}\n", fmt::join(targets, " "));
    previous = &definition;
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

Listing list_catalogues(std::span<const Catalogue> catalogues, std::span<const NamedSet> sets,
                        const std::vector<std::string>& patterns, ListingFormat format) {
  Filter filter(patterns);
  std::vector<NamedSet> chosen(sets.begin(), sets.end());
  std::erase_if(chosen, [&](const NamedSet& set) { return !filter.takes(set.name); });
  Listing listing{sets_text(chosen), {}};
  for (const Catalogue& catalogue : catalogues) listing.text += blocks_text(catalogue.gpu(), filter);
  const std::vector<Entry> entries = matching_entries(catalogues, filter);
  if (format == ListingFormat::kText) {
    listing.text += entries_text(catalogues.size(), entries);
  } else if (!filter.found_nothing()) {
    listing.text = entries_json(catalogues, chosen, entries);
  }
  for (const std::string& pattern : filter.unmatched()) {
    listing.failures.push_back(catalogues.size() == 1 ? catalogues[0].explain_unknown(pattern)
                                                      : "no counter or metric matches " + in_quotes(pattern) +
                                                            filter.suggestion_for(pattern));
  }
  return listing;
}

std::string list_plan(const Catalogue& catalogue, std::span<const Quantity> quantities, const Plan& plan,
                      ListingFormat format) {
  return (format == ListingFormat::kJson ? plan_json : plan_text)(catalogue, quantities, plan);
}

}  // namespace aqlprof::metrics
