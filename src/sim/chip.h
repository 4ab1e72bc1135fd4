// What the simulator knows of one GPU. The built-in descriptions are in chips.json.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace aqlprof::sim {

struct IpBlock {
  std::string header;             // of its registers in Linux, such as gc_9_4_3 or athub_1_8_0
  std::vector<uint32_t> version;  // major, minor, revision
  std::vector<uint32_t> bases;    // dword address of each segment, by a register's BASE_IDX
};

// One GPU as the driver shows it to a process: a whole chip, or one partition of it.
struct Chip {
  std::string name;     // gfx942-cpx
  std::string target;   // gfx942
  std::string product;  // always says "simulated"
  uint32_t gfx_target_version = 0;
  uint32_t device_id = 0;

  uint32_t xccs = 1;
  uint32_t engines = 1;        // per XCC
  uint32_t arrays = 1;         // per engine
  uint32_t cus_per_array = 1;  // fused-off ones included; from gfx10 on, two make a WGP
  // One bit for each active CU. One mask for each array, ordered by XCC, engine and array.
  std::vector<uint32_t> cu_masks;
  uint32_t partition = 0;  // which partition of its PCI device this is

  uint32_t simds_per_cu = 4;
  uint32_t waves_per_simd = 10;
  uint32_t wave_size = 64;  // the default; from gfx10 on, each kernel chooses

  IpBlock gc;
  IpBlock athub;
  bool ip_discovery = true;  // whether sysfs shows the two above

  // Counter blocks whose number of instances is not the family's usual one, by name: {"GL2C", 8}.
  std::map<std::string, uint32_t> instances;

  std::string power_level;  // power_dpm_force_performance_level
  uint32_t vram_mib = 0;
  bool large_bar = false;  // whether the CPU can reach VRAM

  // 9 for gfx90a, 12 for gfx1201.
  uint32_t generation() const { return gfx_target_version / 10000; }

  uint32_t cu_mask(uint32_t xcc, uint32_t engine, uint32_t array) const {
    return cu_masks.at((xcc * engines + engine) * arrays + array);
  }

  uint32_t active_cus() const {
    uint32_t count = 0;
    for (const uint32_t mask : cu_masks) count += std::popcount(mask);
    return count;
  }
};

// The functions below are in the target aqlprof_sim_chip. They throw std::runtime_error.

const std::vector<Chip>& built_in_chips();

// Takes the name of a built-in chip, or the path of a JSON file that describes one.
Chip find_chip(const std::string& name_or_path);

// The text of such a file. `origin` starts each error message.
Chip parse_chip(const std::string& text, const std::string& origin);
std::string describe_chip(const Chip& chip);

}  // namespace aqlprof::sim
