// Status records -> how much each engine wrote, and whether anything was lost.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "library/trace/plan.h"

namespace aqlprof::trace {

struct Chunk {
  const Engine* engine;
  uint64_t address, bytes;
};

struct Capture {
  enum Fault { kNone, kBufferFull, kMemoryError };  // from the mildest

  std::vector<Chunk> chunks;  // all that was captured, even after a fault
  Fault fault = kNone;
  std::string reason;
};

// What the stop packet found. `swaps` buffers have been handed over already.
Capture read_capture(const Plan& plan, const Buffers& buffers, std::span<const StatusRecord> records,
                     uint64_t swaps = 0);

// What a query packet found.
struct Poll {
  bool full, lost_data;
  uint64_t read_offset;
};
Poll read_poll(const Plan& plan, const StatusRecord& record);

}  // namespace aqlprof::trace
