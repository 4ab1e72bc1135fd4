#include "profiler/decode/step_reader.h"

#include <algorithm>
#include <bit>
#include <span>
#include <string_view>
#include <utility>

namespace aqlprof::decode {
namespace {

constexpr std::size_t kStepsInBatch = 512;
constexpr std::uint32_t kGfx9Cycles = 4;  // a SIMD has a turn every four cycles

std::span<Step> unsettled_steps(TracedWave& wave) {
  return std::span(wave.steps).last(std::min(wave.steps.size(), StepListener::kUnsettled));
}

bool lacks_address(const Step& step) {
  return (step.kind == StepKind::kJump || step.kind == StepKind::kResume) && step.address == 0;
}

}  // namespace

StepReader::StepReader(Generation generation, const StepOptions& options)
    : generation_(generation),
      listener_(*options.listener),
      opcodes_(opcode_meanings(generation, 1, 1)),
      dispatcher_(generation == Generation::kGfx9    ? bits(16, 18)
                  : generation == Generation::kGfx12 ? bits(20, 22)
                                                     : bits(21, 23)),
      detailed_{.cu = options.cu} {
  const auto on = [this](std::string_view pattern, Reader reader) {
    for_first_bytes(pattern, [&](std::size_t byte) { readers_[byte] = reader; });
  };
  if (generation == Generation::kGfx9) {
    on("0101", &StepReader::read_gfx9_register);
    on("1111", &StepReader::read_gfx9_register);
    on("1011", &StepReader::read_gfx9_address);
    on("1101", &StepReader::read_gfx9_issue);
    on("1010", &StepReader::read_gfx9_kind);
  } else {
    on("1001", &StepReader::read_register);
    on("0100001", &StepReader::read_address);
    on("010", &StepReader::read_instruction);
    on("011", &StepReader::read_valu);
    on("1101", &StepReader::read_immediate);
    on("00100", &StepReader::read_immediates);
    on("10100", &StepReader::read_ready);
  }
}

void StepReader::header(std::uint64_t word) {
  abandon();
  const auto get = [word](Field field) { return static_cast<std::uint32_t>(field.of(word)); };
  if (generation_ == Generation::kGfx9) {
    detailed_ = {.cu = get(bits(20, 24))};
    return;
  }
  const int width = layout_of(generation_).start.cu.width;
  detailed_ = {get(bit(19)), get(bit(19)) << width | get(bits(15, 14 + width)), get(bits(13, 14))};
  const std::uint32_t rate = get(bits(28, generation_ == Generation::kGfx10 ? 31 : 30));
  opcodes_ = opcode_meanings(generation_, 1U << (std::max(rate, 1U) - 1), 1U << get(bits(33, 35)));
}

StepReader::Slot* StepReader::slot_at(const Place& place) {
  if (place.cu != detailed_.cu) return nullptr;
  if (generation_ == Generation::kGfx9) return &gfx9_slot(place.simd, place.slot);
  return place.simd == detailed_.simd ? &slots_[place.slot] : nullptr;
}

void StepReader::open(Slot& slot, std::uint64_t time) {
  close(slot);
  slot = {};
  slot.number = &slot - slots_.data();
  slot.place = detailed_;
  slot.place.slot = slot.number % kSlotsOfSimd;
  if (generation_ == Generation::kGfx9) slot.place.simd = slot.number / kSlotsOfSimd;
  slot.start = time;
  slot.is_open = true;
}

void StepReader::close(Slot& slot) {
  if (std::exchange(slot.is_open, false)) listener_.take(slot, true);
  slot.steps.clear();
  slot.in_trap = false;
  slot.ready.reset();
}

void StepReader::start(const Place& place, std::uint64_t word, std::uint64_t time) {
  const auto [low, high] = entries_[dispatcher_.of(word)];
  const std::uint64_t entry = bits(0, 47).of(high << 40 | low << 8);
  listener_.launch(place, time, entry);
  if (Slot* slot = slot_at(place)) {
    open(*slot, time);
    slot->has_start = true;
    slot->entry = entry;
  }
}

void StepReader::switch_context(const Place& place, std::uint64_t time) {
  Slot* slot = slot_at(place);
  if (slot == nullptr) return;
  if (slot->start == time && slot->steps.empty()) slot->has_start = false;  // it comes back from memory
  add(*slot, StepKind::kTrap, 1, time);
  slot->in_trap = true;
}

void StepReader::end(const Place& place, std::uint64_t time) {
  listener_.retire(place, time);
  Slot* slot = slot_at(place);
  if (slot == nullptr || !slot->is_open || slot->has_ended) return;
  add(*slot, StepKind::kEnd, 0, time);
  slot->has_ended = true;
  if (slot->jumps_without_address == 0) close(*slot);
}

void StepReader::gap(std::uint64_t time) {
  for (Slot& slot : slots_) {
    if (slot.is_open && !slot.has_ended) add(slot, StepKind::kGap, 0, time);
  }
}

void StepReader::abandon() {
  for (Slot& slot : slots_) close(slot);
}

inline void StepReader::add(Slot& slot, StepKind kind, std::uint32_t cycles, std::uint64_t time) {
  if (!slot.is_open || slot.has_ended) [[unlikely]] {
    open(slot, time);
  }
  if (slot.in_trap) return;
  slot.steps.push_back({kind, cycles, slot.ready.value_or(time), time});
  slot.ready.reset();
  if (slot.steps.size() >= kStepsInBatch) listener_.take(slot, false);
}

void StepReader::resume(Slot& slot, std::uint64_t time) {
  slot.in_trap = false;
  slot.ready.reset();
  add(slot, StepKind::kResume, 0, time);
  ++slot.jumps_without_address;
}

// Addresses come in the order of their jumps, but may come after later instructions.
void StepReader::set_address(Slot& slot, std::uint64_t address, std::uint64_t time) {
  if (!slot.is_open || slot.in_trap) return;
  const std::span<Step> recent = unsettled_steps(slot);
  if (const auto jump = std::ranges::find_if(recent, lacks_address); jump != recent.end()) {
    jump->address = address;
    if (--slot.jumps_without_address == 0 && slot.has_ended) close(slot);
  } else if (!slot.has_ended) {
    add(slot, StepKind::kResume, 0, time);
    slot.steps.back().address = address;
  }
}

void StepReader::set_entry(std::uint64_t pipe, std::uint64_t address, std::uint64_t value) {
  constexpr std::uint64_t kProgramLow = 0xC;  // among the compute registers
  if (address - kProgramLow < 2) entries_[pipe][address - kProgramLow] = value;
}

void StepReader::read_register(std::uint64_t word, std::uint64_t) {
  const bool is_compute = bit(15).of(word) != 0;
  if (is_compute) set_entry(bits(7, 9).of(word), kRegisterAddress.of(word), kRegisterValue.of(word));
}

void StepReader::read_address(std::uint64_t word, std::uint64_t time) {
  set_address(slots_[bits(11, 15).of(word)], bits(16, 61).of(word) << 2, time);
}

void StepReader::read_instruction(std::uint64_t word, std::uint64_t time) {
  // gfx12 has one bit less before the fields, and one more in the opcode.
  const std::uint64_t fields =
      generation_ == Generation::kGfx12 ? bits(6, 19).of(word) : bits(7, 19).of(word);
  const OpcodeMeaning& meaning = opcodes_[fields >> 6];
  Slot& slot = slots_[bits(1, 5).of(fields)];
  if (meaning.kind == StepKind::kUnknown) return;
  if (meaning.kind == StepKind::kResume) return resume(slot, time);
  add(slot, meaning.kind, meaning.cycles << bit(0).of(fields), time);  // a wave of 64 takes twice as long
  if (meaning.kind == StepKind::kJump && !slot.in_trap) ++slot.jumps_without_address;
  if (meaning.kind == StepKind::kTrap) slot.in_trap = true;
}

void StepReader::read_valu(std::uint64_t word, std::uint64_t time) {
  add(slots_[bits(7, 11).of(word)], StepKind::kValu, 1 + bit(6).of(word), time);
}

void StepReader::read_immediate(std::uint64_t word, std::uint64_t time) {
  add(slots_[bits(7, 11).of(word)], StepKind::kImmediate, 1, time);
}

void StepReader::read_immediates(std::uint64_t word, std::uint64_t time) {
  for (std::uint64_t rest = kImmediateSlots.of(word); rest != 0; rest &= rest - 1) {
    add(slots_[std::countr_zero(rest)], StepKind::kImmediate, 1, time);
  }
}

void StepReader::read_ready(std::uint64_t word, std::uint64_t time) {
  for (std::uint64_t rest = kImmediateSlots.of(word); rest != 0; rest &= rest - 1) {
    slots_[std::countr_zero(rest)].ready = time;
  }
}

// Registers count the micro-engines from 1, and waves from 0.
void StepReader::read_gfx9_register(std::uint64_t word, std::uint64_t) {
  set_entry(bits(5, 7).of(word) ^ 4, bits(9, 15).of(word), bits(16, 47).of(word));
}

void StepReader::read_gfx9_address(std::uint64_t word, std::uint64_t time) {
  set_address(gfx9_slot(bits(9, 10).of(word), bits(5, 8).of(word)), bits(16, 61).of(word) << 2, time);
}

void StepReader::read_gfx9_issue(std::uint64_t word, std::uint64_t time) {
  enum State { kStalled = 1, kIssued = 2 };
  for (std::uint64_t rest = kIssueStates.of(word); rest != 0;) {
    const int shift = std::countr_zero(rest) & ~1;
    const std::uint64_t state = rest >> shift & 3;
    rest ^= state << shift;
    Slot& slot = gfx9_slot(bits(5, 6).of(word), shift / 2);
    if (state == kStalled) {
      slot.ready = slot.ready.value_or(time);
    } else {
      add(slot, state == kIssued ? StepKind::kUnknown : StepKind::kImmediate, kGfx9Cycles, time);
    }
  }
}

void StepReader::read_gfx9_kind(std::uint64_t word, std::uint64_t time) {
  Slot& slot = gfx9_slot(bits(9, 10).of(word), bits(5, 8).of(word));
  const OpcodeMeaning& meaning = opcodes_[bits(11, 15).of(word)];
  if (slot.in_trap) {
    if (meaning.kind == StepKind::kJump) resume(slot, time);
    return;
  }

  const std::span<Step> recent = unsettled_steps(slot);
  const auto step = std::ranges::find(recent, StepKind::kUnknown, &Step::kind);
  if (step == recent.end()) return;
  if (meaning.kind == StepKind::kUnknown) {  // an access is replayed after a page fault
    slot.steps.erase(slot.steps.end() - (recent.end() - step));
    return;
  }

  // The trace does not give the phase. A wrong one makes instructions seem to overlap.
  if (step != recent.begin() && step->issue < step[-1].issue + step[-1].cycles) ++gfx9_phase_;
  const std::uint64_t delay = ((gfx9_phase_ + slot.place.simd) % kGfx9Cycles + meaning.cycles) / 4 * 4;
  step->kind = meaning.kind;
  step->cycles += std::max(time - step->issue, delay) - delay;
  if (meaning.kind == StepKind::kJump) ++slot.jumps_without_address;
  if (meaning.kind == StepKind::kTrap) slot.in_trap = true;
}

}  // namespace aqlprof::decode
