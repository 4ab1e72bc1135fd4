// What every end-to-end test starts from. The tests run on all the GPUs that the process sees, whether
// real or simulated.
#pragma once

#include <gtest/gtest.h>

#include <list>
#include <map>
#include <string>

#include "profile_memory.h"

namespace aqlprof::test {

using Packet = hsa_ext_amd_aql_pm4_packet_t;

inline constexpr uint32_t kSqWaves = 4;
inline constexpr uint16_t kWorkgroup = 256;

struct Rig {
  explicit Rig(size_t index);

  hsa_kernel_dispatch_packet_t launch(uint32_t waves) const {
    return kernel.dispatch(waves * gpu.wave_size(), kWorkgroup);
  }

  // Over all XCCs.
  uint32_t engines() const { return node.at("array_count") / node.at("simd_arrays_per_engine"); }
  uint32_t xccs() const { return node.contains("num_xcc") ? node.at("num_xcc") : 1; }
  uint32_t generation() const { return node.at("gfx_target_version") / 10000; }
  // The driver's, which HSA_OVERRIDE_GFX_VERSION does not change.
  std::string target() const;

  hsa_app::Gpu gpu;
  hsa_app::Kernel kernel{gpu, KERNEL_DIR, "spin"};
  hsa_app::Queue queue{gpu};
  hsa_app::ProfileMemory memory{gpu};
  std::map<std::string, uint64_t> node;  // its properties in the driver's topology
};

class OnEveryGpu : public testing::Test {
 protected:
  OnEveryGpu();
  void TearDown() override;

  std::list<Rig> rigs;
};

// The functions as ROCR hands them out.
const hsa_ven_amd_aqlprofile_pfn_t& table();

// Runs one of get_info's ready-made packets, in the two calls that profilers make for it.
void run_command(const Rig& rig, hsa_ven_amd_aqlprofile_info_type_t command);

}  // namespace aqlprof::test
