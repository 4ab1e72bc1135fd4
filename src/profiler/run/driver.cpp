// The driver's topology files. The runtime is not asked: older ones have no XCC count, and change other
// numbers, the target among them under HSA_OVERRIDE_GFX_VERSION.
#include <amdgpu.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "base/descriptor.h"
#include "base/words.h"
#include "library/hw/target.h"
#include "profiler/run/gpus.h"

namespace aqlprof::run {
namespace {

// Empty if the file is missing, or is of a node that our control group may not see.
std::string first_line(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return std::string(trimmed(line));
}

std::string cpu_info(std::string_view key) {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string name, value; std::getline(lines, name, ':') && std::getline(lines, value);) {
    if (trimmed(name) == key) return std::string(trimmed(value));
  }
  return "";
}

void describe_cpu(Node& cpu) {
  cpu.name = cpu.product_name = cpu_info("model name");
  cpu.vendor_name = "CPU";
  cpu.properties["cu_count"] = cpu.property("cpu_cores_count");
  cpu.properties["family_id"] = std::strtoull(cpu_info("cpu family").c_str(), nullptr, 10);
}

void describe_gpu(const std::filesystem::path& folder, Node& gpu) {
  constexpr uint64_t kFirmwareBits = 0x3FF;
  auto& all = gpu.properties;
  const auto share = [](uint64_t total, uint64_t parts) { return parts == 0 ? 0 : total / parts; };
  gpu.name = hw::target_name(all["gfx_target_version"]);
  gpu.vendor_name = "AMD";
  all["gpu_id"] = std::strtoull(first_line(folder / "gpu_id").c_str(), nullptr, 10);
  all["cu_count"] = share(all["simd_count"], all["simd_per_cu"]);
  all["num_shader_banks"] = share(all["array_count"], all["simd_arrays_per_engine"]);
  all["cu_per_engine"] = share(all["cu_count"], all["num_shader_banks"]);
  all["max_waves_per_cu"] = all["simd_per_cu"] * all["max_waves_per_simd"];
  all["fw_version"] &= kFirmwareBits;
  all["sdma_fw_version"] &= kFirmwareBits;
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

// What only the graphics driver knows.
void ask_device(const Descriptor& render_node, Node& gpu) {
  uint32_t version = 0;
  amdgpu_device_handle device = nullptr;
  if (amdgpu_device_initialize(render_node.get(), &version, &version, &device) != 0) return;
  if (const char* product = amdgpu_get_marketing_name(device)) gpu.product_name = product;
  if (amdgpu_gpu_info info{}; amdgpu_query_gpu_info(device, &info) == 0) {
    gpu.properties["family_id"] = info.family_id;
    // The bitmap has four rows, so further engines continue to the right.
    const uint32_t arrays = info.num_shader_arrays_per_engine;
    for (uint32_t i = 0; i < info.num_shader_engines * arrays; ++i) {
      const uint32_t engine = i / arrays;
      const uint32_t column = i % arrays + engine / 4 * (gpu.is_rdna() ? 2 : arrays);
      if (column < 4) gpu.cu_masks.push_back(info.cu_bitmap[engine % 4][column]);
    }
  }
  amdgpu_device_deinitialize(device);
}

// The same for a machine that only our children are on.
void ask_chip(const sim::Chip& chip, Node& gpu) {
  gpu.product_name = chip.product();
  gpu.properties["family_id"] = chip.family_id;
  gpu.cu_masks.assign(chip.cu_masks.begin(), chip.cu_masks.begin() + chip.engines * chip.arrays);
}

}  // namespace

std::vector<Node> find_nodes(const Machine& machine) {
  // A simulator that we are on ourselves answers for the usual paths.
  const std::filesystem::path root = machine.chips().empty() ? "/" : machine.root();
  if (access((root / "dev/kfd").c_str(), R_OK | W_OK) != 0) return {};
  std::vector<Node> nodes;
  uint32_t gpus = 0;
  for (uint32_t number = 0;; ++number) {
    const auto folder = root / "sys/devices/virtual/kfd/kfd/topology/nodes" / std::to_string(number);
    if (!exists(folder)) break;
    Node node;
    std::ifstream lines(folder / "properties");
    std::string name;
    for (uint64_t value = 0; lines >> name >> value;) node.properties[name] = value;
    if (node.properties.empty()) continue;

    node.is_gpu = node.property("simd_count") != 0;
    node.node_id = number;
    node.logical_node_id = nodes.size();
    node.type_index = node.is_gpu ? gpus : nodes.size() - gpus;
    node.model_name = first_line(folder / "name");
    node.unique_id = node.property("unique_id");
    // It would keep two jobs on like machines from being recognised as one plan.
    node.properties.erase("unique_id");
    node.properties.try_emplace("num_xcc", 1);
    if (node.is_gpu) {
      // The runtime, too, numbers only the GPUs that it may open.
      const std::string render_node = fmt::format("renderD{}", node.property("drm_render_minor"));
      const int opened = open((root / "dev/dri" / render_node).c_str(), O_RDWR | O_CLOEXEC);
      if (opened < 0) continue;
      const Descriptor device(opened, "");
      describe_gpu(folder, node);
      node.power_level =
          first_line(root / "sys/class/drm" / render_node / "device/power_dpm_force_performance_level");
      machine.chips().empty() ? ask_device(device, node) : ask_chip(machine.chips().at(gpus), node);
      ++gpus;
    } else {
      describe_cpu(node);
    }
    nodes.push_back(std::move(node));
  }
  if (const char* listed = std::getenv("ROCR_VISIBLE_DEVICES")) hide_unlisted_gpus(nodes, listed);
  return nodes;
}

}  // namespace aqlprof::run
