// What the modes of tool_test_app share.
#pragma once

#include <dlfcn.h>

#include <map>

#include "hsa_app.h"

namespace test_app {

using hsa_app::check;
using hsa_app::Gpu;
using hsa_app::Queue;
using hsa_app::Runtime;
using hsa_app::Signal;
using Modes = std::map<std::string, void (*)()>;

inline constexpr uint16_t kInOrder = hsa_app::kBarrier | hsa_app::kFences;

inline std::vector<std::string> arguments;

inline uint32_t number(size_t position, uint32_t otherwise) {
  return position + 2 < arguments.size() ? std::stoul(arguments[position + 2]) : otherwise;
}

struct Kernel : hsa_app::Kernel {
  Kernel(const Gpu& gpu, const std::string& name) : hsa_app::Kernel(gpu, TEST_KERNEL_DIR, name) {}
  hsa_kernel_dispatch_packet_t numbered(uint32_t i) const { return dispatch(64 * (1 + i % 8), 64); }
};

inline hsa_barrier_and_packet_t barrier(hsa_signal_t awaited = {}) { return {.dep_signal = {awaited}}; }

struct Stream {
  explicit Stream(const Gpu& gpu) : first(gpu, "first"), second(gpu, "second"), queue(gpu) {}
  void launch(uint32_t i) const { queue.submit((i % 2 == 0 ? first : second).numbered(i)); }
  void finish() const { queue.run(barrier()); }

  Kernel first;
  Kernel second;
  Queue queue;
};

template <typename Function>
Function* find_function(const char* name, void* library = RTLD_DEFAULT) {
  void* found = dlsym(library, name);
  if (found == nullptr) throw std::runtime_error(std::string("there is no ") + name);
  return reinterpret_cast<Function*>(found);
}

Modes queue_modes();
Modes host_modes();

}  // namespace test_app
