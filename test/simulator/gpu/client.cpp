#include "simulator/gpu/client.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "support/fake_hsa.h"

// The library reaches MI300's I/O dies only with bases from the driver's IP discovery. This stands in for
// that one file, in a PCI domain that no machine has.
extern "C" [[gnu::visibility("default")]] FILE* fopen(const char* path, const char* mode) {
  static char bases[] = "0x00000C20\n0x02408C00\n";
  if (std::strcmp(path, "/sys/bus/pci/devices/fffe:00:00.0/ip_discovery/die/0/ATHUB/0/base_addr") == 0) {
    return fmemopen(bases, std::strlen(bases), "r");
  }
  return reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen"))(path, mode);
}

namespace aqlprof::sim::gpu {
namespace {

constexpr uint32_t kDomainWithDiscovery = 0xFFFE;

uint32_t count_cus(const Silicon& silicon) {
  uint32_t count = 0;
  for (const uint32_t mask : silicon.cu_masks) count += std::popcount(mask);
  return count;
}

}  // namespace

std::vector<std::string> supported_targets() {
  std::vector<std::string> names;
  while (const aqlprof_target_t* target = aqlprof_target_at(names.size())) names.emplace_back(target->name);
  return names;
}

Silicon typical(const std::string& target) {
  const aqlprof_target_t& product = *aqlprof_find_target(target.c_str());
  Silicon silicon =
      uniform(target, product.xccs, product.engines / product.xccs, product.arrays_per_engine, 0);
  const uint32_t step = find_target(target).generation == Generation::kGfx9 ? 1 : 2;
  for (uint32_t i = 0; i < product.compute_units / step; ++i) {
    uint32_t& mask = silicon.cu_masks[i % silicon.cu_masks.size()];
    mask = ~(~mask << step);
  }
  return silicon;
}

std::ostream& operator<<(std::ostream& out, const Silicon& silicon) {
  return out << fmt::format("{}: {} XCCs of {} engines of {} arrays, CU masks {:#x}", silicon.target,
                            silicon.xccs, silicon.engines_per_xcc, silicon.arrays_per_engine,
                            fmt::join(silicon.cu_masks, " "));
}

aqlprofile_agent_handle_t register_chip(const Silicon& silicon) {
  const uint32_t engines = silicon.xccs * silicon.engines_per_xcc;
  aqlprofile_agent_info_v2_t info{silicon.target.c_str(), silicon.xccs, engines, count_cus(silicon),
                                  silicon.arrays_per_engine};
  if (find_target(silicon.target).athub_header == "athub_1_8_0") info.domain = kDomainWithDiscovery;
  // The driver's bitmap has room for eight engines, and covers the first XCC.
  for (uint32_t engine = 0; engine < std::min(silicon.engines_per_xcc, 8U); ++engine) {
    for (uint32_t array = 0; array < silicon.arrays_per_engine; ++array) {
      info.cu_bitmap.bits[engine % 4][array + 2 * (engine / 4)] =
          silicon.cu_masks[engine * silicon.arrays_per_engine + array];
    }
  }
  aqlprofile_agent_handle_t agent{};
  require(aqlprofile_register_agent_info(&agent, &info, AQLPROFILE_AGENT_VERSION_V2));
  return agent;
}

hsa_agent_t hsa_agent_for(const Silicon& silicon) {
  return test::add_fake_agent({silicon.target, silicon.xccs, silicon.xccs * silicon.engines_per_xcc,
                               silicon.arrays_per_engine, count_cus(silicon)});
}

hsa_status_t rig_allocate(void** memory, uint64_t size, aqlprofile_buffer_desc_flags_t, void* rig) {
  *memory = static_cast<Rig*>(rig)->allocate(size);
  return HSA_STATUS_SUCCESS;
}

void rig_release(void* memory, void* rig) { static_cast<Rig*>(rig)->release(memory); }

hsa_status_t rig_copy(void* to, const void* from, size_t size, void*) {
  std::memcpy(to, from, size);
  return HSA_STATUS_SUCCESS;
}

std::string last_error() {
  const char* message = "";
  hsa_ven_amd_aqlprofile_error_string(&message);
  return message;
}

void require(hsa_status_t status) {
  if (status != HSA_STATUS_SUCCESS) throw std::runtime_error(last_error());
}

}  // namespace aqlprof::sim::gpu
