// Names and formats are those of kfd_topology.c and amdgpu_discovery.c in Linux 6.12.
#include "simulator/launch/system_files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "base/words.h"
#include "simulator/machine/machine.h"

namespace aqlprof::sim {
namespace {

using Path = std::filesystem::path;
using Properties = std::vector<std::pair<std::string, uint64_t>>;

constexpr uint32_t kAmdVendorId = 0x1002;
constexpr uint32_t kDoorbellType2 = 0x2000;
constexpr uint32_t kFirmwareSupportsDebugging = 1 << 29;  // without it, ROCR 7.0 cannot shut down
constexpr std::string_view kZeroForCpu =
    "simd_count caches_count p2p_links_count cpu_core_id_base simd_id_base max_waves_per_simd "
    "lds_size_in_kb gds_size_in_kb num_gws wave_front_size array_count simd_arrays_per_engine "
    "cu_per_simd_array simd_per_cu max_slots_scratch_cu gfx_target_version vendor_id device_id "
    "location_id domain drm_render_minor hive_id num_sdma_engines num_sdma_xgmi_engines "
    "num_sdma_queues_per_engine num_cp_queues max_engine_clk_ccompute";

enum HeapType : uint32_t { kSystemHeap, kPublicVram, kPrivateVram };

void write_line(const Path& path, const auto& value) { write_text_file(path, fmt::format("{}\n", value)); }

void write_properties(const Path& path, const Properties& properties, std::string_view last_line = "") {
  std::string text;
  for (const auto& [name, value] : properties) text += fmt::format("{} {}\n", name, value);
  write_text_file(path, text.append(last_line));
}

void write_link(const Path& link, const Path& target) {
  create_directories(link.parent_path());
  create_symlink(target, link);
}

void write_memory_bank(const Path& node, HeapType type, uint64_t bytes) {
  write_properties(
      node / "mem_banks/0/properties",
      {{"heap_type", type}, {"size_in_bytes", bytes}, {"flags", 0}, {"width", 256}, {"mem_clk_max", 1600}});
}

void write_pcie_link(const Path& node, uint32_t index, uint32_t from, uint32_t to) {
  write_properties(node / fmt::format("io_links/{}/properties", index), {{"type", 2},
                                                                         {"version_major", 0},
                                                                         {"version_minor", 0},
                                                                         {"node_from", from},
                                                                         {"node_to", to},
                                                                         {"weight", 20},
                                                                         {"min_latency", 0},
                                                                         {"max_latency", 0},
                                                                         {"min_bandwidth", 312},
                                                                         {"max_bandwidth", 32000},
                                                                         {"recommended_transfer_size", 0},
                                                                         {"flags", 1}});
}

void write_cache(const Path& node, uint32_t level, uint32_t kib, uint32_t first_simd) {
  constexpr uint32_t kGpuDataCache = 9;
  write_properties(node / fmt::format("caches/{}/properties", level - 1),
                   {{"processor_id_low", first_simd},
                    {"level", level},
                    {"size", kib},
                    {"cache_line_size", 128},
                    {"cache_lines_per_tag", 0},
                    {"association", 0},
                    {"latency", 0},
                    {"type", kGpuDataCache}},
                   "sibling_map 1,0,0,0,0,0,0,0\n");
}

void write_cpu_node(const Path& node, const std::vector<Chip>& chips) {
  // The CPU has a link only to the GPUs whose memory it can reach.
  uint32_t links = 0;
  for (uint32_t gpu = 0; gpu < chips.size(); ++gpu) {
    if (chips[gpu].large_bar) write_pcie_link(node, links++, 0, gpu + 1);
  }
  Properties properties = {
      {"cpu_cores_count", sysconf(_SC_NPROCESSORS_ONLN)}, {"mem_banks_count", 1}, {"io_links_count", links}};
  for (const std::string& name : split_words(kZeroForCpu)) properties.emplace_back(name, 0);
  write_properties(node / "properties", properties);
  write_line(node / "gpu_id", 0);
  write_line(node / "name", "");
  write_memory_bank(node, kSystemHeap, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

void write_gpu_node(const Path& node, const Chip& chip, uint32_t gpu) {
  const uint32_t first_simd = 0x80000000 + gpu * 0x1000;
  // The driver refuses their queues, so the runtime copies with its kernels. But it divides by this number.
  constexpr uint32_t kSdmaEngines = 2;
  write_properties(node / "properties", {{"cpu_cores_count", 0},
                                         {"simd_count", chip.active_cus() * chip.simds_per_cu()},
                                         {"mem_banks_count", 1},
                                         {"caches_count", 2},
                                         {"io_links_count", 1},
                                         {"p2p_links_count", 0},
                                         {"cpu_core_id_base", 0},
                                         {"simd_id_base", first_simd},
                                         {"max_waves_per_simd", chip.waves_per_simd},
                                         {"lds_size_in_kb", chip.lds_kib},
                                         {"gds_size_in_kb", 0},
                                         {"num_gws", kGwsSlots},
                                         {"wave_front_size", chip.rdna() ? 32 : 64},
                                         {"array_count", chip.cu_masks.size()},
                                         {"simd_arrays_per_engine", chip.arrays},
                                         {"cu_per_simd_array", chip.cus_per_array},
                                         {"simd_per_cu", chip.simds_per_cu()},
                                         {"max_slots_scratch_cu", 32},
                                         {"gfx_target_version", chip.gfx_target_version},
                                         {"vendor_id", kAmdVendorId},
                                         {"device_id", chip.device_id},
                                         {"location_id", (kFirstPciBus + gpu) << 8 | chip.partition},
                                         {"domain", kPciDomain},
                                         {"drm_render_minor", kFirstRenderMinor + gpu},
                                         {"hive_id", 0},
                                         {"num_sdma_engines", kSdmaEngines},
                                         {"num_sdma_xgmi_engines", 0},
                                         {"num_sdma_queues_per_engine", 0},
                                         {"num_cp_queues", chip.cp_queues},
                                         {"max_engine_clk_fcompute", chip.clock_mhz},
                                         {"local_mem_size", 0},
                                         {"fw_version", 1000},
                                         {"capability", kDoorbellType2 | kFirmwareSupportsDebugging},
                                         {"debug_prop", 0},
                                         {"sdma_fw_version", 0},
                                         {"unique_id", kFirstGpuId + gpu},
                                         {"num_xcc", chip.xccs},
                                         {"max_engine_clk_ccompute", 0}});
  write_line(node / "gpu_id", kFirstGpuId + gpu);
  write_line(node / "name", chip.gc_version.empty() ? "simulated" : "ip discovery");
  write_memory_bank(node, chip.large_bar ? kPublicVram : kPrivateVram, uint64_t{chip.vram_mib} << 20);
  write_cache(node, 1, chip.l1_kib, first_simd);
  write_cache(node, 2, chip.l2_kib, first_simd);
  write_pcie_link(node, 0, gpu + 1, 0);
}

struct IpBlock {
  const char* name;
  uint32_t id;
  std::vector<uint32_t> version;
  std::vector<uint32_t> bases;
};

// The bases are the ones at which the GPU model decodes its registers.
std::vector<IpBlock> ip_blocks(const Chip& chip) {
  const std::vector<uint32_t>& gc = chip.gc_version;
  if (!chip.rdna()) {
    return {{"GC", 11, gc, {0x2000, 0xA000, 0x2402C00}},
            {"ATHUB", 35, {1, gc >= std::vector<uint32_t>{9, 4, 3} ? 8U : 5U, 0}, {0xC20, 0x2408C00}}};
  }
  return {{"GC", 11, gc, {0x1260, 0xA000, 0x1C000, 0x2402C00}},
          {"ATHUB", 35, {chip.gfx_target_version / 10000 - 8, 0, 0}, {0xC00, 0x2408C00}}};
}

void write_ip_discovery(const Path& die, const Chip& chip) {
  const std::vector<IpBlock> blocks = ip_blocks(chip);
  write_line(die / "num_ips", blocks.size());
  for (const IpBlock& block : blocks) {
    const Path instance = die / std::to_string(block.id) / "0";
    std::string bases;
    for (const uint32_t base : block.bases) bases += fmt::format("0x{:08X}\n", base);
    write_text_file(instance / "base_addr", bases);
    write_line(instance / "num_base_addresses", block.bases.size());
    write_line(instance / "hw_id", block.id);
    write_line(instance / "num_instance", 0);
    write_line(instance / "harvest", "0x0");
    write_line(instance / "major", block.version[0]);
    write_line(instance / "minor", block.version[1]);
    write_line(instance / "revision", block.version[2]);
    write_link(die / block.name, std::to_string(block.id));
  }
}

void write_pci_device(const Path& device, const Chip& chip) {
  write_line(device / "vendor", fmt::format("{:#06x}", kAmdVendorId));
  write_line(device / "device", fmt::format("{:#06x}", chip.device_id));
  write_line(device / "product_name", chip.product());
  write_line(device / "power_dpm_force_performance_level", chip.power_level);
  if (chip.ptl) {
    const std::string state = device.string().append(kPtlFile);
    write_line(state, "enabled");
    write_line(state + kPtlOffSuffix, "disabled");
  }
  if (!chip.gc_version.empty()) write_ip_discovery(device / "ip_discovery/die/0", chip);
}

}  // namespace

void write_text_file(const Path& path, std::string_view text) {
  create_directories(path.parent_path());
  if (!(std::ofstream(path) << text << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
}

void write_system_files(const Path& root, const std::vector<Chip>& chips) {
  // The runtime maps the device files to get memory, and mapping /dev/zero gives just that.
  write_link(root / "dev/kfd", "/dev/zero");
  write_line(root / "sys/module/amdgpu/initstate", "live");

  const Path kfd = root / "sys/devices/virtual/kfd/kfd";
  write_link(root / "sys/class/kfd/kfd", kfd);
  write_line(kfd / "topology/generation_id", 1);
  write_properties(kfd / "topology/system_properties",
                   {{"platform_oem", 0}, {"platform_id", 0}, {"platform_rev", 0}});
  write_cpu_node(kfd / "topology/nodes/0", chips);

  for (uint32_t gpu = 0; gpu < chips.size(); ++gpu) {
    const Path device = root.string() + pci_device(gpu);
    const std::string render_node = fmt::format("renderD{}", kFirstRenderMinor + gpu);
    write_gpu_node(kfd / "topology/nodes" / std::to_string(gpu + 1), chips[gpu], gpu);
    write_pci_device(device, chips[gpu]);
    write_link(root / "dev/dri" / render_node, "/dev/zero");
    write_link(root / "sys/class/drm" / render_node / "device", device);
    write_link(root / fmt::format("sys/class/drm/card{}/device", gpu), device);
  }
}

}  // namespace aqlprof::sim
