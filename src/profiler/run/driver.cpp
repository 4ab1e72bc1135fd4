// hsakmt knows which nodes we may open, and their names. The numbers come from the driver's own files:
// older hsakmt has no XCC count, and changes others, the target among them under HSA_OVERRIDE_GFX_VERSION.
#include <fmt/core.h>
#include <hsakmt.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <stdexcept>

#include "base/words.h"
#include "profiler/run/gpus.h"

namespace aqlprof::run {
namespace {

using Properties = std::map<std::string, uint64_t>;

// Empty if the file is missing, or is a node that our control group may not see.
std::string sysfs_text(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return "";
  char text[4096];
  const size_t size = std::fread(text, 1, sizeof text, file);
  std::fclose(file);
  return std::string(trimmed({text, size}));
}

std::string node_text(uint32_t node, const char* file) {
  return sysfs_text(fmt::format("/sys/devices/virtual/kfd/kfd/topology/nodes/{}/{}", node, file));
}

Properties node_properties(uint32_t node) {
  Properties properties;
  std::istringstream lines(node_text(node, "properties"));
  std::string name;
  for (uint64_t value = 0; lines >> name >> value;) properties[name] = value;
  return properties;
}

// hsakmt numbers only the nodes that we may open, in the driver's order.
uint32_t driver_number(const HsaNodeProperties& node, uint32_t least) {
  constexpr uint32_t kMostNodes = 4096;
  if (node.NumFComputeCores == 0) return least;
  for (uint32_t number = least; number < kMostNodes; ++number) {
    if (node_properties(number)["drm_render_minor"] == static_cast<uint64_t>(node.DrmRenderMinor))
      return number;
  }
  throw std::runtime_error(fmt::format("the driver's topology lacks renderD{}", node.DrmRenderMinor));
}

void describe_gpu(const HsaNodeProperties& known, Node& gpu) {
  Properties& all = gpu.properties;
  const auto share = [](uint64_t total, uint64_t parts) { return parts == 0 ? 0 : total / parts; };
  uint64_t& version = all["gfx_target_version"];
  if (version == 0) {
    const auto& engine = known.EngineId.ui32;
    version = engine.Major * 10000 + engine.Minor * 100 + engine.Stepping;
  }
  gpu.name = fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
  gpu.vendor_name = "AMD";
  gpu.unique_id = all["unique_id"];
  gpu.power_level = sysfs_text(
      fmt::format("/sys/class/drm/renderD{}/device/power_dpm_force_performance_level", known.DrmRenderMinor));

  all["gpu_id"] = std::strtoull(node_text(gpu.node_id, "gpu_id").c_str(), nullptr, 10);
  all["cu_count"] = share(all["simd_count"], all["simd_per_cu"]);
  all["num_shader_banks"] = share(all["array_count"], all["simd_arrays_per_engine"]);
  all["cu_per_engine"] = share(all["cu_count"], all["num_shader_banks"]);
  all["max_waves_per_cu"] = all["simd_per_cu"] * all["max_waves_per_simd"];
  all["fw_version"] = known.EngineId.ui32.uCode;
  all["sdma_fw_version"] = known.uCodeEngineVersions.uCodeSDMA;
  // The runtime's limits, the same on every GPU.
  all.insert({{"workgroup_max_size", 1024},
              {"workgroup_max_dim_x", 1024},
              {"workgroup_max_dim_y", 1024},
              {"workgroup_max_dim_z", 1024},
              {"grid_max_size", UINT32_MAX},
              {"grid_max_dim_x", INT32_MAX},
              {"grid_max_dim_y", UINT16_MAX},
              {"grid_max_dim_z", UINT16_MAX}});
}

Node describe_node(const HsaNodeProperties& known, uint32_t number) {
  Node node;
  node.is_gpu = known.NumFComputeCores != 0;
  node.node_id = number;
  node.properties = node_properties(number);
  node.properties.try_emplace("num_xcc", 1);
  node.model_name = node_text(number, "name");
  for (const HSAuint16 letter : known.MarketingName) {
    if (letter == 0) break;
    node.product_name += letter < ' ' || letter > '~' ? '?' : static_cast<char>(letter);
  }
  if (node.is_gpu) {
    describe_gpu(known, node);
  } else {
    node.name = node.product_name;
    node.vendor_name = "CPU";
    node.properties["cu_count"] = known.NumCPUCores;
  }
  // It would keep two jobs on like machines from being recognised as one plan.
  node.properties.erase("unique_id");
  return node;
}

void check_hsakmt(HSAKMT_STATUS status) {
  if (status != HSAKMT_STATUS_SUCCESS) {
    throw std::runtime_error(
        fmt::format("hsakmt cannot read the topology (status {})", static_cast<int>(status)));
  }
}

}  // namespace

std::vector<Node> query_nodes() {
  if (hsaKmtOpenKFD() != HSAKMT_STATUS_SUCCESS) return {};
  // Closing also removes the files that older hsakmt makes in /dev/shm.
  struct Closer {
    ~Closer() {
      hsaKmtReleaseSystemProperties();
      hsaKmtCloseKFD();
    }
  } const closer;

  HsaSystemProperties system{};
  check_hsakmt(hsaKmtAcquireSystemProperties(&system));
  std::vector<Node> nodes;
  uint32_t gpus = 0;
  for (uint32_t logical = 0; logical < system.NumNodes; ++logical) {
    HsaNodeProperties known{};
    check_hsakmt(hsaKmtGetNodeProperties(logical, &known));
    Node node = describe_node(known, driver_number(known, nodes.empty() ? 0 : nodes.back().node_id + 1));
    node.logical_node_id = logical;
    node.type_index = node.is_gpu ? gpus++ : logical - gpus;
    nodes.push_back(std::move(node));
  }
  if (const char* listed = std::getenv("ROCR_VISIBLE_DEVICES")) hide_unlisted_gpus(nodes, listed);
  return nodes;
}

}  // namespace aqlprof::run
