#include "library/api/agents.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>

#include "library/api/runtime.h"
#include "library/hw/message.h"

namespace aqlprof::api {
namespace {

bool have_same_counts(hw::Topology a, hw::Topology b) {
  a.active_cus = b.active_cus;
  return a == b;
}

// The driver's nodes that the agent could be.
std::vector<DriverNode> candidates(const AgentRecord& record) {
  std::vector<DriverNode> nodes = driver_nodes();
  const hw::Target* target = hw::find_target(record.target);
  std::erase_if(nodes, [&](const DriverNode& node) {
    if (record.pci) return node.pci != *record.pci;
    return hw::find_target(node.target) != target || !have_same_counts(node.topology, record.topology);
  });
  return nodes;
}

std::unique_ptr<const hw::Chip> build_chip(AgentRecord record) {
  hw::DriverFacts facts{.clock_khz = record.clock_khz, .compute_has_low_vmids = compute_has_low_vmids()};
  if (const std::vector<DriverNode> nodes = candidates(record); !nodes.empty()) {
    const DriverNode& node = nodes.front();
    if (record.from_runtime) {
      // HSA_OVERRIDE_GFX_VERSION falsifies the name, and ROCR 5.2 counts arrays as engines.
      if (!node.target.empty()) record.target = node.target;
      record.topology = node.topology;
    }
    const DeviceInfo device = device_info(node);
    hw::Topology harvested = record.topology;
    harvested.active_cus = device.active_cus;
    if (!record.topology.knows_active_cus() && harvested.bitmap_fits()) {
      facts.ambiguous_wgps = std::any_of(nodes.begin() + 1, nodes.end(), [&](const DriverNode& other) {
        return device_info(other).active_cus != device.active_cus;
      });
      if (!facts.ambiguous_wgps) record.topology = harvested;
    }
    if (facts.clock_khz == 0) facts.clock_khz = device.clock_khz;
    if (!record.pci) record.pci = node.pci;
  }
  if (record.pci) {
    facts.gc_bases = discovered_bases(*record.pci, "GC");
    facts.athub_bases = discovered_bases(*record.pci, "ATHUB");
    facts.is_virtual_function = is_virtual_function(*record.pci);
  }
  return std::make_unique<const hw::Chip>(hw::target(record.target), record.topology, facts);
}

struct KnownAgent {
  AgentRecord record;
  std::unique_ptr<const hw::Chip> built;

  const hw::Chip& chip() {
    if (!built) built = build_chip(record);
    return *built;
  }
};

struct AgentRegistry {
  std::mutex lock;
  std::deque<KnownAgent> distinct;
  std::vector<KnownAgent*> by_handle;

  KnownAgent& find_or_add(const AgentRecord& record) {
    const auto known = std::ranges::find(distinct, record, &KnownAgent::record);
    return known != distinct.end() ? *known : distinct.emplace_back(KnownAgent{record});
  }
};

// Never destroyed, since profilers call from exit handlers. The library is never unloaded either.
AgentRegistry& agent_registry() {
  static auto* registry = new AgentRegistry;
  return *registry;
}

}  // namespace

aqlprofile_agent_handle_t register_agent(const AgentRecord& record) {
  AgentRegistry& registry = agent_registry();
  const std::lock_guard hold(registry.lock);
  registry.by_handle.push_back(&registry.find_or_add(record));
  return {registry.by_handle.size() - 1};
}

const hw::Chip& chip_of(aqlprofile_agent_handle_t agent) {
  AgentRegistry& registry = agent_registry();
  const std::lock_guard hold(registry.lock);
  if (agent.handle >= registry.by_handle.size()) {
    throw std::invalid_argument(text("agent handle ", agent.handle, " was never registered"));
  }
  return registry.by_handle[agent.handle]->chip();
}

const hw::Chip& chip_of(hsa_agent_t agent) {
  // Asked each time: after the runtime restarts, a handle can stand for another GPU.
  const AgentRecord record = describe(agent);
  AgentRegistry& registry = agent_registry();
  const std::lock_guard hold(registry.lock);
  return registry.find_or_add(record).chip();
}

}  // namespace aqlprof::api
