// Events -> lanes, the mux RAM and the layout of a sample. The selects, the RAM and the decoder all come from
// this one plan, so they cannot disagree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "library/hw/chip.h"
#include "library/hw/streaming.h"
#include "library/pmc/event.h"
#include "library/stream/descriptor.h"

namespace aqlprof::stream {

// The ABI keeps these in the top bits of an event's flags.
enum Depth : uint32_t { kUsualDepth, k16Bits, k32Bits };
constexpr int kDepthShift = 28;

struct Interval {
  uint64_t cycles;
  bool of_reference_clock = false;  // or else of the shader clock
};

// An event, and the lanes that it takes in each copy of its block's instance.
struct Channel {
  const hw::Block* block;
  const hw::StreamedBlock* wiring;
  uint32_t instance, id;
  bool wide;  // 32 bits: an even lane and the next
  uint32_t lane = 0;
};

// These throw, with the reason, if the chip cannot stream at all, or not that event.
const hw::StreamDesign& design_of(const hw::Chip& chip);
Channel channel_of(const hw::Chip& chip, const pmc::Event& event);

class Plan {
 public:
  // Throws, with the reason, if the chip cannot stream the events together at that interval.
  Plan(const hw::Chip& chip, std::span<const pmc::Event> events, Interval interval);

  const hw::Chip& chip;
  const hw::StreamDesign& design;
  const Interval interval;

  // By block, instance and lane.
  std::span<const Channel> channels() const { return channels_; }
  // A word for each of a segment's in a sample.
  std::span<const uint16_t> global_mux() const { return global_mux_; }
  std::span<const uint16_t> engine_mux() const { return engine_mux_; }
  const Descriptor& descriptor() const { return descriptor_; }

 private:
  void assign_lanes();
  void lay_out();

  std::vector<Channel> channels_;
  std::vector<uint16_t> global_mux_, engine_mux_;
  Descriptor descriptor_;
};

}  // namespace aqlprof::stream
