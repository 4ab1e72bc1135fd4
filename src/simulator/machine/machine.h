// What the launcher and the simulated driver agree on: the names of the machine's GPUs and files.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

#include "simulator/gpu/device.h"
#include "simulator/machine/chip.h"

namespace aqlprof::sim {

inline constexpr uint32_t kMostGpus = 32;

// GPU i has each of these numbers plus i.
inline constexpr uint32_t kFirstGpuId = 0x5100;
inline constexpr uint32_t kFirstRenderMinor = 128;
inline constexpr uint32_t kFirstPciBus = 1;

// A domain of their own keeps the GPUs apart from the host's real devices.
inline constexpr uint32_t kPciDomain = 0x51;
inline constexpr std::string_view kPciDevices = "/sys/bus/pci/devices/0051:";

// The global wave sync resources, which a cooperative launch needs.
inline constexpr uint32_t kGwsSlots = 64;

inline constexpr uint32_t kCounterClockMhz = 100;

// In the folder that kFolderVariable names, beside `dev` and `sys`.
inline constexpr const char* kFailuresFile = "failures";
inline std::string chip_file(uint32_t gpu) { return fmt::format("gpu{}.json", gpu); }

// Under the same folder, a GPU's PCI device.
inline std::string pci_device(uint32_t gpu) {
  return fmt::format("{}{:02x}:00.0", kPciDevices, kFirstPciBus + gpu);
}
// In a device's folder. The second is shown in place of the first, while any process has a lock on it.
inline constexpr std::string_view kPtlFile = "/ptl/ptl_enable";
inline constexpr const char* kPtlOffSuffix = ".off";

// The exit code of a process in which a check fails, and of a run that would otherwise succeed.
inline constexpr int kCheckFailed = 70;

inline gpu::Silicon silicon_of(const Chip& chip) {
  return {.target = chip.target,
          .xccs = chip.xccs,
          .engines_per_xcc = chip.engines,
          .arrays_per_engine = chip.arrays,
          .cu_masks = chip.cu_masks,
          .counters_gated = chip.rdna() && chip.power_level == "auto",
          .capacities = static_cast<const gpu::Capacities&>(chip)};
}

}  // namespace aqlprof::sim
