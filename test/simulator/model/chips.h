// Runs a test on one chip of each design.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "simulator/model/modelled_gpu.h"

namespace aqlprof::sim::model {

// Those that the compiler knows.
inline std::vector<std::string> compiled_targets() {
  std::vector<std::string> targets;
  for (const auto& file : std::filesystem::directory_iterator(KERNEL_DIR))
    targets.push_back(file.path().stem());
  return targets;
}

class OnEachDesign : public testing::TestWithParam<std::string> {
 protected:
  gpu::Design design() const { return chip.plan().target().design; }
  bool rdna() const { return design() >= gpu::Design::kRdna1; }
  uint32_t lanes() const { return rdna() ? 32 : 64; }

  // Of 32-bit words, all 0.
  uint64_t buffer(size_t words) { return chip.place(buffers.emplace_back(words)); }
  execute::Launch launch(std::string_view kernel, uint32_t items, std::vector<uint64_t> arguments,
                         uint32_t workgroup = 256) {
    return chip.launch(kernel, {items, 1, 1}, {workgroup, 1, 1}, std::move(arguments));
  }

  std::vector<std::vector<uint32_t>> buffers;
  ModelledGpu chip{GetParam(), std::filesystem::path(KERNEL_DIR) / (GetParam() + ".hsaco")};
};

inline std::string target_as_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

}  // namespace aqlprof::sim::model
