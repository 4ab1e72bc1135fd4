#include "library/api/driver.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cinttypes>
#include <cstddef>
#include <cstdio>
#include <map>
#include <memory>

#include "library/hw/message.h"

namespace aqlprof::api {
namespace {

struct CloseFile {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, CloseFile>;

File open_text(const std::string& path) { return File(std::fopen(path.c_str(), "re")); }

// Partitions are told apart by function number, but the device itself is function 0.
std::string device_folder(PciAddress pci) {
  char device[32];
  std::snprintf(device, sizeof device, "%04x:%02x:%02x.0", pci.domain, pci.location >> 8 & 0xFF,
                pci.location >> 3 & 0x1F);
  return text("/sys/bus/pci/devices/", device);
}

// The start of the kernel's drm_amdgpu_info_device, and the request for it. Declared here so that the
// library builds without libdrm.
struct DrmDevice {
  uint32_t identity[5];
  uint32_t engines, arrays_per_engine, clock_khz;
  uint64_t max_clocks[2];
  uint32_t active_cu_count, always_on_cus;
  hw::CuBitmap active_cus;
};
static_assert(offsetof(DrmDevice, active_cus) == 56);

struct DrmQuery {
  uint64_t answer;
  uint32_t answer_bytes, question;
  uint32_t arguments[4];
};
constexpr unsigned long kDrmInfoRequest = _IOW('d', 0x45, DrmQuery);
constexpr uint32_t kDrmDeviceQuestion = 0x16;

}  // namespace

std::vector<DriverNode> driver_nodes() {
  std::vector<DriverNode> nodes;
  for (uint32_t id = 0;; ++id) {
    const File file = open_text(text("/sys/devices/virtual/kfd/kfd/topology/nodes/", id, "/properties"));
    if (!file) return nodes;
    std::map<std::string, uint32_t> property{{"num_xcc", 1}};
    char name[64];
    uint64_t value = 0;
    while (std::fscanf(file.get(), "%63s %" SCNu64, name, &value) == 2) property[name] = value;

    // CPUs have no SIMDs, and GPUs that a container hides have no properties.
    const uint32_t arrays = property["simd_arrays_per_engine"];
    if (property["simd_count"] == 0 || property["simd_per_cu"] == 0 || arrays == 0) continue;
    const uint32_t version = property["gfx_target_version"];
    nodes.push_back({version == 0 ? "" : hw::target_name(version),
                     {property["num_xcc"], property["array_count"] / arrays, arrays,
                      property["simd_count"] / property["simd_per_cu"]},
                     {property["domain"], property["location_id"]},
                     property["drm_render_minor"]});
  }
}

std::vector<uint32_t> discovered_bases(PciAddress pci, const char* ip_block) {
  const File file = open_text(text(device_folder(pci), "/ip_discovery/die/0/", ip_block, "/0/base_addr"));
  std::vector<uint32_t> bases;
  for (uint32_t base = 0; file && std::fscanf(file.get(), "%" SCNx32, &base) == 1;) bases.push_back(base);
  return bases;
}

bool is_virtual_function(PciAddress pci) {
  return open_text(device_folder(pci) + "/physfn/vendor") != nullptr;
}

bool compute_has_low_vmids() {
  constexpr int kUserQueuesOnly = 2;
  const File file = open_text("/sys/module/amdgpu/parameters/user_queue");
  int mode = 0;
  return file && std::fscanf(file.get(), "%d", &mode) == 1 && mode == kUserQueuesOnly;
}

DeviceInfo device_info(const DriverNode& node) {
  const int descriptor = open(text("/dev/dri/renderD", node.render_minor).c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return {};
  DrmDevice device{};
  DrmQuery query{reinterpret_cast<uintptr_t>(&device), sizeof device, kDrmDeviceQuestion, {}};
  const bool answered = ioctl(descriptor, kDrmInfoRequest, &query) == 0;
  close(descriptor);
  return answered ? DeviceInfo{device.active_cus, device.clock_khz} : DeviceInfo{};
}

}  // namespace aqlprof::api
