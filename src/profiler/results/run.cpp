#include "profiler/results/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <tuple>

namespace aqlprof::results {

uint64_t Agent::property(const std::string& key) const {
  const auto found = properties.find(key);
  return found == properties.end() ? 0 : found->second;
}

metrics::Topology Agent::topology() const {
  metrics::Topology topology{
      .target = name,
      .xcc_count = static_cast<uint32_t>(property("num_xcc")),
      .se_count = static_cast<uint32_t>(property("num_shader_banks")),
      .cu_count = static_cast<uint32_t>(property("cu_count")),
      .arrays_per_se = static_cast<uint32_t>(property("simd_arrays_per_engine")),
      .cu_masks = cu_masks,
  };
  for (const auto& [key, value] : properties) topology.properties[key] = static_cast<double>(value);
  return topology;
}

std::string Run::label(const Agent& agent) const {
  if (agent_index == AgentIndex::kTypeRelative) {
    return fmt::format("{} {}", agent.is_gpu ? "GPU" : "CPU", agent.type_index);
  }
  return fmt::format("Agent {}",
                     agent_index == AgentIndex::kAbsolute ? agent.node_id : agent.logical_node_id);
}

std::string Run::product_name(const Agent& agent) const {
  const bool says_so = strcasestr(agent.product_name.c_str(), "simulated") != nullptr;
  if (!simulated || !agent.is_gpu || says_so) return agent.product_name;
  return (agent.product_name.empty() ? agent.name : agent.product_name) + " (simulated)";
}

bool same_plan(const Run& a, const Run& b) {
  // Node numbers are left out: a scheduler may give each job other GPUs of the same kind.
  const auto plan = [](const Run& run) {
    std::vector<std::pair<std::string, std::vector<std::string>>> gpus;
    for (const Agent& agent : run.agents) {
      if (agent.is_gpu) gpus.emplace_back(agent.name, agent.requests);
    }
    std::vector<std::tuple<std::string, std::string, uint32_t, std::string>> definitions;
    for (const auto& own : run.definitions)
      definitions.emplace_back(own.name, own.block, own.event, own.formula);
    return std::tuple(run.command, run.rank, run.simulated, run.executed, run.passes, gpus, definitions);
  };
  return plan(a) == plan(b);
}

}  // namespace aqlprof::results
