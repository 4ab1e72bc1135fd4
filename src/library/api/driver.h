// What the kernel driver knows about the machine's GPUs. All of it may be missing, as in some containers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "library/hw/chip.h"

namespace aqlprof::api {

struct PciAddress {
  uint32_t domain, location;
  bool operator==(const PciAddress&) const = default;
};

struct DriverNode {
  std::string target;  // empty if the driver is too old to say
  hw::Topology topology;
  PciAddress pci;
  uint32_t render_minor;
};

std::vector<DriverNode> driver_nodes();

// The segment bases of an IP block, such as GC, from IP discovery.
std::vector<uint32_t> discovered_bases(PciAddress pci, const char* ip_block);

bool is_virtual_function(PciAddress pci);

// Whether the driver runs without kernel queues, and gives their VMIDs to compute queues.
bool compute_has_low_vmids();

struct DeviceInfo {
  hw::CuBitmap active_cus{};
  uint32_t clock_khz = 0;
};
DeviceInfo device_info(const DriverNode& node);

}  // namespace aqlprof::api
