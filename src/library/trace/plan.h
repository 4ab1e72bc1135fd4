// Settings -> which engines are traced, and where their data and status go.
#pragma once

#include <cstdint>
#include <vector>

#include "library/hw/chip.h"
#include "library/trace/settings.h"

namespace aqlprof::trace {

// The hardware takes addresses and sizes in pages.
constexpr int kPageShift = 12;
constexpr uint64_t kPageBytes = 1 << kPageShift;
// A write pointer that includes the address wraps here.
constexpr uint64_t kAbsolutePointerSpan = 1 << 29;

// What the packets store for the host. There is one for each engine; XCC x keeps its clocks in record x.
struct StatusRecord {
  uint32_t status, counter, write_pointer, status2;
  uint64_t start_clock, stop_clock;
  uint32_t polled_status, polled_write_pointer;
};

struct Engine {
  uint32_t number;  // over all XCCs
  uint32_t xcc;
  uint32_t index;  // for GRBM_GFX_INDEX, within the XCC
  bool selected;
  uint64_t offset, bytes;  // its slice of the data buffer
};

// Addresses, as the GPU sees them.
struct Buffers {
  uint64_t records = 0;
  std::vector<uint64_t> data;  // page-aligned; several if they are swapped

  uint64_t record(uint32_t number) const { return records + number * sizeof(StatusRecord); }
};

class Plan {
 public:
  // Throws, with the reason, if the chip cannot trace this way.
  Plan(const hw::Chip& chip, Settings settings);

  const hw::Chip& chip() const { return *chip_; }
  const Settings& settings() const { return settings_; }
  // Those that have a slice of the buffer.
  std::span<const Engine> engines() const { return engines_; }
  // A mask that selects none gives an empty trace, as in AMD's library. This throws for one.
  void require_an_engine() const;
  // Throws if that engine is not traced.
  const Engine& selected_engine(int64_t number) const;

  uint64_t record_bytes() const { return chip_->topology.engines * sizeof(StatusRecord); }
  // The part of each data buffer that the slices cover.
  uint64_t used_bytes() const { return engines_.back().offset + engines_.back().bytes; }
  // Where the slices can start in an allocation. Throws if aligning it leaves too little.
  uint64_t data_address(uint64_t allocation) const;

  bool swaps_buffers() const { return settings_.buffer_count > 1; }
  // The number of swaps after which they repeat.
  uint32_t swap_cycle() const;

  const hw::Register& operator[](std::string_view name) const;  // without SQ_THREAD_TRACE_

  // The least buffer that these settings accept.
  static uint64_t least_buffer_bytes(const hw::Chip& chip, const Settings& settings);

 private:
  const hw::Chip* chip_;
  Settings settings_;
  std::vector<Engine> engines_;
};

}  // namespace aqlprof::trace
