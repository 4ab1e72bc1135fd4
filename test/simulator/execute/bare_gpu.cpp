#include "simulator/execute/bare_gpu.h"

#include <algorithm>
#include <stdexcept>

namespace aqlprof::test {

using namespace sim::execute;

uint64_t Buffers::place_bytes(std::span<std::byte> bytes) {
  return regions_.emplace_back(Region{(regions_.size() + 1) << 32, bytes.size(), bytes.data()}).address;
}

Region Buffers::region(uint64_t address) {
  const size_t index = (address >> 32) - 1;
  return index < regions_.size() && address - regions_[index].address < regions_[index].size ? regions_[index]
                                                                                             : Region{};
}

BareGpu::BareGpu(const std::filesystem::path& code_object) : code_(code_object) {}

Launch BareGpu::launch(std::string_view name, Triple grid, Triple workgroup,
                       std::vector<uint64_t> arguments) {
  const auto kernel = std::ranges::find(code_.kernels(), name, &isa::Kernel::name);
  if (kernel == code_.kernels().end()) throw std::runtime_error("no kernel is named " + std::string(name));
  arguments.resize(arguments_.size());
  std::ranges::copy(arguments, arguments_.begin());
  packet_ = {0, workgroup[0] | workgroup[1] << 16, workgroup[2], grid[0], grid[1], grid[2]};
  return {.kernel = kernel->descriptor,
          .kernel_address = base_ + kernel->descriptor_address,
          .kernarg_address = arguments_address_,
          .packet_address = packet_address_,
          .grid = grid,
          .workgroup = workgroup,
          .lds_bytes = kernel->descriptor.lds_bytes,
          .scratch_bytes = kernel->descriptor.scratch_bytes};
}

std::optional<Report> BareGpu::run(const Launch& launch, std::vector<Observer*> observers) {
  const auto execution = executor_.start(launch, std::move(observers));
  await_finish();
  return execution->failure();
}

}  // namespace aqlprof::test
