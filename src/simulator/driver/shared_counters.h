// Lets one process count the kernels of the machine's others, though each has its own copy of the GPU.
//
// The watcher posts the counters that it has running on a board in the machine's folder. The others add to
// them what their dispatches did, and the watcher takes that over before it next runs commands.
#pragma once

#include <cstdint>
#include <functional>

#include "simulator/gpu/device.h"

namespace aqlprof::sim::driver {

class SharedCounters {
 public:
  SharedCounters(uint32_t gpu, gpu::Device& device);

  bool is_watched();

  // Of a dispatch of this process.
  void add(const gpu::Activity& activity);

  // Runs `commands`, which may start, read or stop the device's counters.
  void around(const std::function<void()>& commands);

  // What the driver's lock does to the queues of all processes, for as long as it is held.
  static void set_counting_on_all_queues(uint32_t gpu, bool on);

 private:
  struct Board;
  class Turn;
  static Board* board_of(uint32_t gpu);

  uint32_t gpu_;
  gpu::Device& device_;
  Board* board_;
  bool watches_;
  uint64_t looked_ns_ = 0;  // at the board, or for it
};

}  // namespace aqlprof::sim::driver
