#include "library/trace/results.h"

#include <algorithm>

#include "library/hw/message.h"
#include "library/trace/unit.h"

namespace aqlprof::trace {
namespace {

constexpr uint64_t kLineBytes = 32;  // the write pointer's unit

uint64_t bytes_written(const Plan& plan, uint64_t lines, uint64_t address) {
  if (!plan.chip().has(hw::kAbsoluteTracePointer)) return lines * kLineBytes;
  return (lines * kLineBytes - address) % kAbsolutePointerSpan;
}

}  // namespace

Capture read_capture(const Plan& plan, const Buffers& buffers, std::span<const StatusRecord> records,
                     uint64_t swaps) {
  Capture capture;
  std::string full;
  std::string faulted;
  const auto list = [](std::string& names, const Engine& engine) {
    names += text(names.empty() ? "shader engine " : ", ", engine.number);
  };
  const Unit& unit = unit_of(plan.chip());
  for (const Engine& engine : plan.engines()) {
    if (!engine.selected) continue;
    const Stopped stopped = unit.stopped(plan, records[engine.number], swaps);
    const auto slice = [&](uint64_t number) {
      return buffers.data[number % buffers.data.size()] + engine.offset;
    };
    if (stopped.in_next_buffer) capture.chunks.push_back({&engine, slice(swaps), engine.bytes});
    const uint64_t last = slice(stopped.in_next_buffer ? swaps + 1 : swaps);
    const uint64_t written = bytes_written(plan, stopped.lines, last);
    capture.chunks.push_back({&engine, last, std::min(written, engine.bytes)});

    const bool at_end = written + unit.spare_lines * kLineBytes >= engine.bytes;
    if (at_end || stopped.lost_data || (stopped.full && !stopped.in_next_buffer)) list(full, engine);
    if (stopped.memory_error) list(faulted, engine);
  }
  if (!faulted.empty()) {
    capture.fault = Capture::kMemoryError;
    capture.reason = text(plan.chip().name, ": ", faulted,
                          " could not write to the trace buffer; check that it is memory of this GPU");
  } else if (!full.empty()) {
    capture.fault = Capture::kBufferFull;
    capture.reason =
        text(plan.chip().name, ": the trace buffer of ", full, " is full, so the trace ends early; ",
             "enlarge the buffer from its ", plan.settings().buffer_bytes, " bytes");
  }
  return capture;
}

Poll read_poll(const Plan& plan, const StatusRecord& record) {
  return unit_of(plan.chip()).polled(plan, record);
}

}  // namespace aqlprof::trace
