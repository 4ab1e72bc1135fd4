// The options with which `list` and `plan` choose a catalogue.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/readable.h"
#include "profiler/analysis/sets.h"
#include "profiler/cli/common_options.h"
#include "profiler/metrics/listing.h"
#include "profiler/run/gpus.h"

namespace aqlprof::cli {

struct CatalogueOptions {
  std::string gpu;
  std::vector<std::string> definition_files;
  std::vector<std::string> rule_files;
  bool json = false;

  void add_to(CLI::App& command) {
    add_value(command, "--gpu", gpu, "TARGET",
              "A target or a product, such as gfx90a or MI300X. Default: this machine's GPU");
    add_extra_counters(command, definition_files);
    add_value(command, "--rules", rule_files, "FILE", "More sets, in a file of rules");
    command.add_flag("--json", json, "Write JSON");
  }

  metrics::ListingFormat format() const {
    return json ? metrics::ListingFormat::kJson : metrics::ListingFormat::kText;
  }

  // The one that --gpu names, or else one for each supported target in this machine.
  std::vector<metrics::Topology> topologies() const {
    if (!gpu.empty()) return {metrics::typical_topology(gpu)};
    std::map<std::string, metrics::Topology> by_target;
    for (const run::Node& node : run::find_nodes({})) {
      if (!node.is_gpu || !node.visible) continue;
      if (const std::string refusal = node.refusal(); refusal.empty()) {
        by_target.emplace(node.name, node.topology());
      } else {
        notice(node.title() + " is not supported, and is left out: " + refusal);
      }
    }
    std::vector<metrics::Topology> found;
    found.reserve(by_target.size());
    for (const auto& [target, topology] : by_target) found.push_back(topology);
    return found;
  }
};

// As `aqlprof list` with no pattern.
void list_all_names(const CatalogueOptions& options);

}  // namespace aqlprof::cli
