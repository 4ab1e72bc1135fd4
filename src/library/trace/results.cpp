#include "library/trace/results.h"

#include <algorithm>

#include "library/hw/message.h"

namespace aqlprof::trace {
namespace {

constexpr uint64_t kLineBytes = 32;  // the write pointer's unit

// Fields differ in name between generations, so this looks for any of several.
bool any_set(const hw::Register& source, uint32_t word, std::initializer_list<hw::FieldValue> flags) {
  return (word & source.encode_known(flags)) != 0;
}

bool shows_full(const Plan& plan, uint32_t status, uint32_t status2) {
  if (plan.has_mode_register()) return any_set(plan["STATUS"], status, {{"FULL"}});
  return plan.chip().has(hw::kSwapsTraceBuffers) &&
         any_set(plan["STATUS2"], status2, {{"BUF0_FULL"}, {"BUF1_FULL"}});
}

bool shows_loss(const Plan& plan, uint32_t status2) {
  return !plan.has_mode_register() && any_set(plan["STATUS2"], status2, {{"PACKET_LOST_BUF_NO_LOCKDOWN"}});
}

uint64_t bytes_written(const Plan& plan, const StatusRecord& record, uint64_t address) {
  constexpr uint64_t kAbsolutePointerSpan = 1 << 29;
  const uint64_t pointer = plan["WPTR"].fields.front().get(record.write_pointer) * kLineBytes;
  return plan.chip().has(hw::kAbsoluteTracePointer) ? (pointer - address) % kAbsolutePointerSpan : pointer;
}

// Whether the engine filled a buffer after the last swap, and went on into the next.
bool moved_on(const Plan& plan, const StatusRecord& record, uint64_t swaps) {
  if (!plan.swaps_buffers() || !shows_full(plan, record.status, record.status2)) return false;
  return plan.has_mode_register() || plan["WPTR"].field("BUFFER_ID").get(record.write_pointer) != swaps % 2;
}

// Adds the engine's chunks, and returns whether it ran out of room.
bool add_chunks(Capture& capture, const Plan& plan, const Buffers& buffers, const Engine& engine,
                const StatusRecord& record, uint64_t swaps) {
  const auto buffer = [&](uint64_t number) {
    return buffers.data[number % buffers.data.size()] + engine.offset;
  };
  bool full = shows_full(plan, record.status, record.status2);
  if (moved_on(plan, record, swaps)) {
    capture.chunks.push_back({&engine, buffer(swaps++), engine.bytes});
    full = false;
  }
  const uint64_t written = bytes_written(plan, record, buffer(swaps));
  capture.chunks.push_back({&engine, buffer(swaps), std::min(written, engine.bytes)});
  // From gfx10 on, the pointer of a full buffer stops one line short of its end.
  return full || written + (plan.has_mode_register() ? 0 : kLineBytes) >= engine.bytes ||
         (plan.swaps_buffers() && shows_loss(plan, record.status2));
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
  for (const Engine& engine : plan.engines()) {
    if (!engine.selected) continue;
    const StatusRecord& record = records[engine.number];
    if (add_chunks(capture, plan, buffers, engine, record, swaps)) list(full, engine);
    if (any_set(plan["STATUS"], record.status, {{"UTC_ERROR"}, {"UTC_ERR"}, {"WRITE_ERROR"}}))
      list(faulted, engine);
  }
  if (!faulted.empty()) {
    capture.fault = Capture::kMemoryError;
    capture.reason = text(plan.chip().name, ": ", faulted,
                          " could not write to the trace buffer; check that it ", "is memory of this GPU");
  } else if (!full.empty()) {
    capture.fault = Capture::kBufferFull;
    capture.reason =
        text(plan.chip().name, ": the trace buffer of ", full, " is full, so the trace ends early; ",
             "enlarge the buffer from its ", plan.settings().buffer_bytes, " bytes");
  }
  return capture;
}

Poll read_poll(const Plan& plan, const StatusRecord& record) {
  const bool full = shows_full(plan, record.polled_status, record.polled_status);
  const hw::Field* offset = plan["WPTR"].find("READ_OFFSET");
  return {full, full && shows_loss(plan, record.polled_status),
          offset == nullptr ? 0 : 2 * uint64_t{offset->get(record.polled_write_pointer)}};
}

}  // namespace aqlprof::trace
