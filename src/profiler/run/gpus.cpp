#include "profiler/run/gpus.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/words.h"

namespace aqlprof::run {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, is_gpu, node_id, logical_node_id, type_index, name, vendor_name,
                                   product_name, model_name, properties, cu_masks, visible, power_level,
                                   unique_id)

namespace {

// Null if the word names no GPU, or several.
Node* listed_gpu(std::vector<Node>& nodes, const std::string& word) {
  std::vector<Node*> found;
  for (Node& node : nodes) {
    const bool by_uuid = word.size() > 4 && fmt::format("gpu-{:016x}", node.unique_id).starts_with(word);
    if (node.is_gpu && (word == std::to_string(node.type_index) || by_uuid)) found.push_back(&node);
  }
  return found.size() == 1 ? found[0] : nullptr;
}

}  // namespace

std::string Node::title() const { return fmt::format("GPU {} ({})", type_index, name); }

bool Node::is_rdna() const { return property("gfx_target_version") >= 100000; }

std::string Node::refusal() const {
  if (property("gfx_target_version") == 0)
    return "the driver does not name its target; Linux 5.15 and later do";
  const std::vector<std::string> targets = metrics::supported_targets();
  if (std::ranges::find(targets, name) == targets.end())
    return "the library has no description of this target";
  try {
    const metrics::CounterBlocks accepted(topology());
    return "";
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string nodes_as_json(const std::vector<Node>& nodes, bool simulated) {
  const nlohmann::json machine = {{"format_version", 1}, {"nodes", nodes}, {"simulated", simulated}};
  return machine.dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
}

void hide_unlisted_gpus(std::vector<Node>& nodes, const std::string& visible_devices) {
  for (Node& node : nodes) node.visible = !node.is_gpu;
  std::istringstream list(visible_devices);
  for (std::string word; std::getline(list, word, ',');) {
    Node* gpu = listed_gpu(nodes, lower_case(trimmed(word)));
    if (gpu == nullptr || gpu->visible) return;
    gpu->visible = true;
  }
}

std::string why_no_gpu() {
  std::string cause = "the driver shows none that you may open; check the access to /dev/dri/renderD*";
  if (access("/dev/kfd", F_OK) != 0) {
    cause = "/dev/kfd is missing. Load the amdgpu driver, or give the container /dev/kfd and /dev/dri";
  } else if (access("/dev/kfd", R_OK | W_OK) != 0) {
    cause = "you may not open /dev/kfd. Join its group, usually `render`, and log in again";
  }
  return "no AMD GPU found: " + cause + ". To try a simulated GPU, add --sim gfx90a";
}

}  // namespace aqlprof::run
