// What the simulator knows of one GPU. The built-in descriptions are in chips.json and products.json.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "simulator/gpu/silicon.h"

namespace aqlprof::sim {

// One GPU as the driver shows it to a process: a whole chip, or one partition of it.
struct Chip : gpu::Capacities {
  std::string name;    // gfx942-cpx
  std::string target;  // gfx942
  std::string note;
  uint32_t gfx_target_version = 0;  // what the driver says the target is
  uint32_t device_id = 0;
  uint32_t family_id = 0;  // AMDGPU_FAMILY_*

  uint32_t xccs = 1;
  uint32_t engines = 1;        // per XCC
  uint32_t arrays = 1;         // per engine
  uint32_t cus_per_array = 1;  // fused-off ones included; from gfx10 on, two make a WGP
  // One bit for each active CU. One mask for each array, ordered by XCC, engine and array.
  std::vector<uint32_t> cu_masks;
  uint32_t partition = 0;   // which partition of its PCI device this is
  uint32_t cp_queues = 24;  // the hardware queues that the kernel leaves to programs

  std::vector<uint32_t> gc_version;  // major, minor, revision; empty where there is no IP discovery
  std::string power_level = "profile_standard";
  uint32_t vram_mib = 16384;
  bool large_bar = false;    // whether the CPU can reach VRAM
  uint32_t dispatch_us = 1;  // the least time that a dispatch takes

  std::string profiler_request = "none";  // the form of the driver's profiler request
  bool perfmon_capable = true;            // whether programs have CAP_PERFMON
  bool ptl = false;                       // whether the peak TOPS limiter is there, and on

  std::string product() const { return name + " (simulated)"; }
  bool rdna() const { return target.starts_with("gfx1"); }
  uint32_t simds_per_cu() const { return rdna() ? 2 : 4; }

  uint32_t active_cus() const {
    uint32_t count = 0;
    for (const uint32_t mask : cu_masks) count += std::popcount(mask);
    return count;
  }
};

// The functions below are in the target aqlprof_sim_chip. They throw std::runtime_error.

std::vector<Chip> built_in_chips();
// Built-in chips under the names that they are sold by, each with that product's CUs and memory.
std::vector<Chip> product_chips();

// Takes the name of a built-in chip or a product, or the path of a JSON file that describes one.
Chip find_chip(const std::string& name_or_path);

// The text of such a file. `origin` starts each error message.
Chip parse_chip(const std::string& text, const std::string& origin);
std::string describe_chip(const Chip& chip);

}  // namespace aqlprof::sim
