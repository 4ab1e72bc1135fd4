#include "library/trace/plan.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>

#include "library/hw/grbm_index.h"
#include "library/hw/message.h"
#include "library/trace/unit.h"

namespace aqlprof::trace {
namespace {

constexpr uint32_t kDefaultEngineMask = 0x11;
constexpr uint32_t kMaskBits = 32;
// A page is set aside for each of this many engines that is not selected, as AMD's library does.
constexpr uint32_t kEnginesAllowedFor = 64;
constexpr uint64_t kLeastSlice = 128 << 10;

uint32_t existing_engines(const hw::Topology& topology) {
  uint32_t mask = 0;
  for (uint32_t engine = 0; engine < std::min(topology.engines, kMaskBits); ++engine) {
    mask |= uint32_t{topology.has_engine(engine)} << engine;
  }
  return mask;
}

// The buffer is divided among the engines of this mask. The default one may name engines that do not exist.
uint32_t sharing_engines(const hw::Chip& chip, const Settings& settings) {
  const uint32_t asked = settings.engine_mask.value_or(kDefaultEngineMask);
  return settings.engine_mask || settings.buffer_count > 1 ? asked & existing_engines(chip.topology) : asked;
}

uint32_t sharer_count(uint32_t mask) { return std::max(std::popcount(mask), 1); }

uint64_t buffer_bytes_for(uint64_t slice, uint32_t sharers, const Settings& settings) {
  return settings.buffer_count > 1 ? slice : slice * sharers + (kEnginesAllowedFor - sharers) * kPageBytes;
}

uint64_t slice_bytes(const hw::Chip& chip, const Settings& settings, uint32_t sharers) {
  constexpr uint64_t kSizeFieldSpan = uint64_t{1} << 34;
  const uint64_t too_large = chip.has(hw::kAbsoluteTracePointer) ? kAbsolutePointerSpan : kSizeFieldSpan;
  const uint64_t least = buffer_bytes_for(kLeastSlice, sharers, settings);
  const uint64_t most = buffer_bytes_for(too_large, sharers, settings) - 1;
  if (settings.buffer_bytes < least || settings.buffer_bytes > most) {
    const bool small = settings.buffer_bytes < least;
    throw std::runtime_error(
        text(chip.name, ": a trace buffer of ", settings.buffer_bytes, " bytes is too ",
             small ? "small" : "large", " for ", sharers, " shader engine(s); the limit is at ",
             small ? "least " : "most ", small ? least : most, " bytes (",
             small ? text(kLeastSlice >> 10, " KiB") : text("under ", too_large >> 20, " MiB"),
             " for each engine)"));
  }
  return (settings.buffer_bytes - buffer_bytes_for(0, sharers, settings)) / sharers / kPageBytes * kPageBytes;
}

}  // namespace

uint64_t Plan::least_buffer_bytes(const hw::Chip& chip, const Settings& settings) {
  return buffer_bytes_for(kLeastSlice, sharer_count(sharing_engines(chip, settings)), settings);
}

Plan::Plan(const hw::Chip& chip, Settings settings) : chip_(&chip), settings_(std::move(settings)) {
  const uint32_t mask = sharing_engines(chip, settings_);
  if (swaps_buffers() && !chip.has(hw::kSwapsTraceBuffers)) {
    throw std::runtime_error(text(chip.name, " does not support double buffering; gfx9 and gfx12 do"));
  }
  if (swaps_buffers()) require_an_engine();
  if (swaps_buffers() && !std::has_single_bit(mask)) {
    throw std::invalid_argument(text(chip.name, ": double buffering traces one shader engine, and mask ",
                                     hex(mask), " selects more"));
  }
  const uint64_t slice = slice_bytes(chip, settings_, sharer_count(mask));

  const hw::Topology& topology = chip.topology;
  const hw::Register& index = chip.registers["GRBM_GFX_INDEX"];
  uint64_t offset = 0;
  for (uint32_t number = 0; number < topology.engines; ++number) {
    const bool selected = number < kMaskBits && (mask >> number & 1) != 0;
    // An engine that the unit leaves alone needs no page, if no traced one can come after it.
    const bool left_out = swaps_buffers() || (!unit_of(chip).programs_every_engine && number >= kMaskBits);
    if (!topology.has_engine(number) || (left_out && !selected)) continue;
    const uint32_t local = number % topology.engines_per_xcc();
    engines_.push_back({number, number / topology.engines_per_xcc(),
                        hw::grbm_index(index, {.engine = local, .array = 0}), selected, offset,
                        selected ? slice : kPageBytes});
    offset += engines_.back().bytes;
  }
}

void Plan::require_an_engine() const {
  const uint32_t existing = existing_engines(chip_->topology);
  const uint32_t asked = settings_.engine_mask.value_or(kDefaultEngineMask);
  if ((asked & existing) != 0) return;
  throw std::invalid_argument(text(chip_->name, ": the shader engine mask ", hex(asked),
                                   " selects no engine; this GPU has those of mask ", hex(existing)));
}

const Engine& Plan::selected_engine(int64_t number) const {
  const auto found = std::ranges::find(engines_, number, [](const Engine& e) { return int64_t{e.number}; });
  if (found == engines_.end() || !found->selected) {
    throw std::invalid_argument(text(chip_->name, ": shader engine ", number, " is not traced"));
  }
  return *found;
}

uint64_t Plan::data_address(uint64_t allocation) const {
  const uint64_t skipped = -allocation % kPageBytes;
  if (skipped + used_bytes() > settings_.buffer_bytes) {
    throw std::invalid_argument(text(chip_->name, ": the trace buffer at ", hex(allocation),
                                     " must be aligned to ", kPageBytes, " bytes"));
  }
  return allocation + skipped;
}

uint32_t Plan::swap_cycle() const { return std::lcm(settings_.buffer_count, unit_of(*chip_).register_sets); }

const hw::Register& Plan::operator[](std::string_view name) const {
  return chip_->registers[text("SQ_THREAD_TRACE_", name)];
}

}  // namespace aqlprof::trace
