#include "library/trace/settings.h"

#include <stdexcept>

#include "library/hw/message.h"
#include "library/pm4/format.h"
#include "library/trace/unit.h"

namespace aqlprof::trace {
namespace {

constexpr uint32_t kMaxTargetCu = 15;
constexpr uint32_t kTimestampsOff = 2;
constexpr uint32_t kRawMaskReserved = 1 << 4 | 1 << 6;
constexpr uint32_t kRawTokenMaskReserved = 0xFF000000;

bool is_known(Api api, uint32_t name) {
  if (name >= kCounterCuMask) return name <= kCounter;
  if (api == Api::kVendorExtension) return name <= kBufferSize;
  return name == kTargetCu || name == kEngineMask || (name >= kSimdSelection && name <= kBufferCount);
}

// AMD's library takes these without effect, and its clients send them.
bool is_ignored(const hw::Chip& chip, Api api, uint32_t name, const Settings& so_far) {
  if (name < kCounterCuMask) return false;
  if (!unit_of(chip).samples_counters) return true;
  return api == Api::kVendorExtension && name == kCounter &&
         so_far.counters.size() == chip.block(hw::kSq).counters;
}

TracedCounter traced_counter(const hw::Chip& chip, Api api, uint32_t value, size_t slot) {
  constexpr int kSimdShift = 28;
  const TracedCounter counter = api == Api::kVendorExtension
                                    ? TracedCounter{value, 0xF}
                                    : TracedCounter{value & ((1 << kSimdShift) - 1), value >> kSimdShift};
  const hw::Block& sq = chip.block(hw::kSq);
  if (slot == sq.counters) {
    throw std::invalid_argument(
        text(chip.name, ": a trace can hold ", sq.counters, " counters, and more were asked for"));
  }
  if (const uint32_t max = sq.max_event; counter.event > max) {
    throw std::invalid_argument(text(chip.name, ": a trace can count SQ events up to ", max, ", and ",
                                     counter.event, " was asked for"));
  }
  return counter;
}

void apply(Settings& settings, const hw::Chip& chip, Api api, const Parameter& parameter) {
  const uint32_t value = parameter.value;
  const auto without = [&](uint32_t reserved) {
    if ((value & reserved) == 0) return value;
    throw std::runtime_error(text(chip.name, ": trace parameter ", parameter.name, " sets the reserved bits ",
                                  hex(value & reserved)));
  };
  // clang-format off
  switch (parameter.name) {
    case kTargetCu:       settings.target_cu = value; break;
    case kVmidMask:       settings.vmid_mask = value; break;
    case kRawMask:        settings.raw_mask = without(kRawMaskReserved);
                          settings.target_cu = value & kMaxTargetCu; break;
    case kRawTokenMask:   settings.raw_token_mask = without(kRawTokenMaskReserved); break;
    case kRawTokenMask2:  settings.raw_token_mask2 = value; break;
    case kEngineMask:     settings.engine_mask = value; break;
    case kConcurrent:     settings.concurrent = value != 0; break;
    case kSimdSelection:  settings.simd = value & 0xF; break;
    case kOccupancyOnly:  settings.occupancy_only = value != 0; break;
    case kBufferSize:     settings.buffer_bytes = pm4::join(value, pm4::high(settings.buffer_bytes)); break;
    case kBufferSizeHigh: settings.buffer_bytes = pm4::join(pm4::low(settings.buffer_bytes), value); break;
    case kTimestamps:     settings.timestamps = value != kTimestampsOff; break;
    case kBufferCount:    settings.buffer_count = value; break;
    case kCounterCuMask:  settings.counter_cu_mask = value; break;
    case kCounterPeriod:  settings.counter_period = value & 0x1F; break;
    case kCounter:        settings.counters.push_back(traced_counter(chip, api, value, settings.counters.size())); break;
    default:              break;  // the sample rate is for streaming counters
  }
  // clang-format on
}

}  // namespace

Settings read_settings(const hw::Chip& chip, Api api, std::span<const Parameter> parameters) {
  Settings settings;
  settings.timestamps = api == Api::kAqlprofile;
  for (const Parameter& parameter : parameters) {
    if (!is_known(api, parameter.name)) {
      throw std::invalid_argument(
          text(chip.name, ": trace parameter ", parameter.name, " is unknown to this API"));
    }
    if (!is_ignored(chip, api, parameter.name, settings)) apply(settings, chip, api, parameter);
  }
  if (settings.target_cu > kMaxTargetCu) {
    throw std::runtime_error(text(chip.name, ": the CU to trace is one of 0 to ", kMaxTargetCu, ", and ",
                                  settings.target_cu, " was asked for"));
  }
  if (settings.buffer_count == 0 || settings.buffer_count > kMaxBuffers) {
    throw std::invalid_argument(text(chip.name, ": a trace has 1 to ", kMaxBuffers, " buffers, and ",
                                     settings.buffer_count, " were asked for"));
  }
  return settings;
}

}  // namespace aqlprof::trace
