// An executor with no runtime round it: a test places the code and the buffers, and starts kernels.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <semaphore>
#include <span>
#include <string_view>
#include <vector>

#include "isa/code_object.h"
#include "simulator/execute/executor.h"

namespace aqlprof::test {

// Buffers at addresses of their own, far apart.
class Buffers : public sim::execute::Surroundings {
 public:
  // The buffer's address on the GPU. Its bytes stay where they are.
  template <typename Container>
  uint64_t place(Container& buffer) {
    return place_bytes(std::as_writable_bytes(std::span(buffer)));
  }

  sim::execute::Region region(uint64_t address) override;
  void interrupt(uint32_t /*event*/) override {}
  void finished() override { finished_.release(); }

  void await_finish() { finished_.acquire(); }

 private:
  uint64_t place_bytes(std::span<std::byte> bytes);

  std::vector<sim::execute::Region> regions_;
  std::counting_semaphore<> finished_{0};
};

class BareGpu : public Buffers {
 public:
  explicit BareGpu(const std::filesystem::path& code_object);

  // Each argument takes 8 bytes. The launch holds until the next is made.
  sim::execute::Launch launch(std::string_view kernel, sim::execute::Triple grid,
                              sim::execute::Triple workgroup, std::vector<uint64_t> arguments);

  // Waits for the end, and gives the reason if the kernel was stopped.
  std::optional<sim::execute::Report> run(const sim::execute::Launch& launch,
                                          std::vector<sim::execute::Observer*> observers = {});

  sim::execute::Executor& executor() { return executor_; }

 private:
  isa::CodeObject code_;
  std::vector<std::byte> image_ = code_.loaded();
  uint64_t base_ = place(image_);
  std::array<uint64_t, 64> arguments_{};
  uint64_t arguments_address_ = place(arguments_);
  std::array<uint32_t, 16> packet_{};
  uint64_t packet_address_ = place(packet_);
  sim::execute::Executor executor_{sim::execute::Architecture(code_.target()), *this};
};

}  // namespace aqlprof::test
