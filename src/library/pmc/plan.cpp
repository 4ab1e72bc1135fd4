#include "library/pmc/plan.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include "library/hw/message.h"

namespace aqlprof::pmc {
namespace {

constexpr uint32_t kAccumulateEachFourthCycle = 1;  // the SQ event

[[noreturn]] void refuse_surplus(const hw::Chip& chip, const hw::Block& block, uint32_t instance,
                                 std::span<const Event> request) {
  const size_t asked = std::ranges::count_if(request, [&](const Event& event) {
    return event.block == block.id && event.instance == instance && !is_special(block, event);
  });
  throw std::runtime_error(
      text(chip.name, ": block ", block.name, " has ", block.counters, " counters per instance, and ", asked,
           " events were asked of instance ", instance,
           asked > block.counters ? "" : "; each that accumulates needs a counter for its source too"));
}

[[noreturn]] void refuse_narrow_slot(const hw::Chip& chip, const hw::Block& block, uint32_t slot, uint32_t id,
                                     uint32_t max_id) {
  throw std::runtime_error(text(chip.name, ": counter ", slot, " of block ", block.name,
                                " has a select field for event ids up to ", max_id, ", and event ", id,
                                " is too wide for it; list that event earlier"));
}

void check_shared_registers(const hw::Chip& chip, std::span<const Counter> counters) {
  const hw::Block& sharer = *std::ranges::find_if(counters, [](const Counter& c) {
                               return c.block->has(hw::kSharesRegisters);
                             })->block;
  for (const Counter& counter : counters) {
    if (counter.block == &sharer || counter.block->registers != sharer.registers) continue;
    throw std::runtime_error(text(chip.name, ": blocks ", counter.block->name, " and ", sharer.name,
                                  " share their registers, so they cannot be counted together"));
  }
}

}  // namespace

void check_event_count(uint64_t count) {
  if (count > kMaxEvents) {
    throw std::runtime_error(text(count, " events were asked for, and the limit is ", kMaxEvents));
  }
}

class Plan::Builder {
 public:
  Builder(Plan& plan, std::span<const Event> request) : plan_(plan), chip_(*plan.chip_), request_(request) {}

  void add_all() {
    for (const Event& event : request_) add(event, Counter::kRequested);
  }

  // An accumulating counter integrates the one in the slot before it, so that slot must count its source.
  void add_with_sources() {
    std::vector<Event> sorted(request_.begin(), request_.end());
    std::ranges::sort(sorted, {},
                      [](const Event& e) { return std::tie(e.block, e.instance, e.id, e.flags); });
    for (const Event& event : sorted) {
      validate(chip_, event);
      const Event source{event.instance, event.id, kNoAccumulation, event.block};
      if (event != source && (plan_.count_ == 0 || plan_.counters().back().event != source)) {
        add(source, Counter::kHidden);
      }
      add(event, Counter::kRequested);
    }
  }

  void add_grbm_if_missing() {
    if (slots_used_[chip_.block(hw::kGrbm).first_unit] == 0) add({.block = hw::kGrbm}, Counter::kHidden);
  }

 private:
  [[gnu::always_inline]] void add(Event event, Counter::Role role) {
    const hw::Block& block = validate(chip_, event);
    const bool in_hub = block.scope == hw::Scope::kHub;
    const uint32_t first_sample = in_hub ? plan_.hub_samples_ : plan_.xcc_samples_;
    (in_hub ? plan_.hub_samples_ : plan_.xcc_samples_) = first_sample + block.place_count;
    plan_.traits_of_any_ |= block.traits;
    plan_.traits_of_all_ &= block.traits;
    Counter& counter = plan_.counters_[plan_.count_++];
    if (is_special(block, event)) {
      counter = {.event = event, .block = &block, .first_sample = first_sample, .role = Counter::kSpecial};
      return;
    }

    const uint16_t slot = slots_used_[block.first_unit + event.instance]++;
    if (slot == block.counters) refuse_surplus(chip_, block, event.instance, request_);
    const hw::CounterRegisters& registers = block.registers_of(event.instance, slot);
    if (event.id > registers.max_event) refuse_narrow_slot(chip_, block, slot, event.id, registers.max_event);
    const bool leads_group = !in_hub && !join_group(counter, block, event.instance);
    counter = {event, &block, &registers, nullptr, first_sample, block.select_bits | selected_id(event),
               slot,  role,   leads_group};
  }

  uint32_t selected_id(Event event) const {
    if (event.flags == kNoAccumulation) return event.id;
    return event.flags == kEveryCycle ? chip_.target.variant.accumulate_each_cycle
                                      : kAccumulateEachFourthCycle;
  }

  // Returns false if there is no group to join.
  bool join_group(const Counter& counter, const hw::Block& block, uint32_t instance) {
    // A multiplexed counter is chosen by a write, and no read is moved across a write.
    if (block.wiring == hw::Wiring::kMultiplexed) up_to_last_write_ = plan_.count_;
    const size_t key =
        static_cast<size_t>(block.scope) * kKeysPerScope + block.selects_by_instance + instance;
    const size_t previous = std::exchange(up_to_latest_[key], plan_.count_);
    if (previous <= up_to_last_write_) return false;
    plan_.counters_[previous - 1].next_in_group = &counter;
    return true;
  }

  // Counters with the same key are read under the same indices.
  static constexpr size_t kKeysPerScope = hw::Block::kMaxInstances + 1;

  Plan& plan_;
  const hw::Chip& chip_;
  std::span<const Event> request_;
  std::array<uint16_t, hw::Chip::kMaxUnits> slots_used_{};
  // Numbers of counters: up to the latest with each key, and up to the last that needs a write.
  std::array<uint16_t, static_cast<size_t>(hw::Scope::kHub) * kKeysPerScope> up_to_latest_{};
  size_t up_to_last_write_ = 0;
};

Plan::Plan(const hw::Chip& chip, std::span<const Event> events) : chip_(&chip) {
  check_event_count(events.size());
  const bool accumulates = std::ranges::any_of(events, &Event::flags);
  counters_ = std::make_unique_for_overwrite<Counter[]>(events.size() * (accumulates ? 2 : 1) + 1);
  Builder builder(*this, events);
  accumulates ? builder.add_with_sources() : builder.add_all();
  if (chip.has(hw::kAlwaysReadsGrbm) && !events.empty()) builder.add_grbm_if_missing();
  if (any_block_has(hw::kSharesRegisters)) check_shared_registers(chip, counters());
}

}  // namespace aqlprof::pmc
