#include <optional>

#include "simulator/execute/vector_operands.h"

namespace aqlprof::sim::execute {
namespace {

constexpr int kNoLane = kMostLanes;

// The lane that `lane` reads under a DPP control. Empty if the modifier is no such control.
std::optional<int> shifted_lane(const std::string& control, const std::vector<int64_t>& values, int lane) {
  const int row = lane & ~15;
  const int column = lane & 15;
  const int n = values.empty() ? 0 : static_cast<int>(values[0]);
  const auto within = [](int first, int size, int place) {
    return place >= 0 && place < size ? first + place : kNoLane;
  };
  if (control == "quad_perm" || control == "dpp8") {
    const int group = static_cast<int>(values.size());
    return lane - lane % group + static_cast<int>(values[lane % group]);
  }
  if (control == "row_shl") return within(row, 16, column + n);
  if (control == "row_shr") return within(row, 16, column - n);
  if (control == "row_ror") return row + ((column - n) & 15);
  if (control == "row_mirror") return lane ^ 15;
  if (control == "row_half_mirror") return lane ^ 7;
  if (control == "row_share" || control == "row_newbcast") return row + n;
  if (control == "row_xmask") return lane ^ n;
  if (control == "row_bcast") return n == 15 ? within(0, 64, row - 1) : lane >= 32 ? 31 : kNoLane;
  if (control == "wave_shl") return within(0, 64, lane + 1);
  if (control == "wave_shr") return within(0, 64, lane - 1);
  if (control == "wave_rol") return (lane + 1) & 63;
  if (control == "wave_ror") return (lane - 1) & 63;
  return std::nullopt;
}

}  // namespace

std::optional<LaneShift> LaneShift::of(const Decoding& decoding) {
  const isa::Syntax& syntax = decoding.syntax;
  for (const isa::Modifier& modifier : syntax.modifiers) {
    if (!shifted_lane(modifier.name, {0}, 0)) continue;
    const std::vector<int64_t> values = syntax.numbers(modifier.name);
    const int64_t rows = syntax.number("row_mask").value_or(15);
    const int64_t banks = syntax.number("bank_mask").value_or(15);
    LaneShift shift;
    for (int lane = 0; lane < kNoLane; ++lane) {
      shift.sources_[lane] = shifted_lane(modifier.name, values, lane).value_or(kNoLane);
      if ((rows >> lane / 16 & banks >> lane / 4 % 4 & 1) == 0) shift.enabled_ &= ~(uint64_t{1} << lane);
    }
    shift.absent_is_zero_ = syntax.has("bound_ctrl") || modifier.name == "dpp8";
    shift.reads_inactive_ = syntax.has("fi");
    return shift;
  }
  return std::nullopt;
}

uint64_t LaneShift::having_source(const Wave& wave) const {
  const uint64_t readable = reads_inactive_ ? ~uint64_t{0} : wave.exec();
  uint64_t lanes = 0;
  for (uint32_t lane = 0; lane < wave.size; ++lane) {
    lanes |= uint64_t{sources_[lane] < wave.size && has_lane(readable, sources_[lane])} << lane;
  }
  return lanes;
}

uint64_t LaneShift::writers(const Wave& wave) const {
  return wave.exec() & enabled_ & (absent_is_zero_ ? ~uint64_t{0} : having_source(wave));
}

void LaneShift::apply(const Wave& wave, const Row& from, Row& to) const {
  to.fill(0);
  for_active(having_source(wave), [&](uint32_t lane) { to[lane] = from[sources_[lane]]; });
}

}  // namespace aqlprof::sim::execute
