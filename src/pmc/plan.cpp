#include "pmc/plan.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "hw/text.h"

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

[[noreturn]] void refuse_narrow_slot(const hw::Chip& chip, const Counter& counter) {
  throw std::runtime_error(text(chip.name, ": counter ", counter.slot, " of block ", counter.block->name,
                                " has a select field for event ids up to ", counter.registers().max_event,
                                ", and event ", counter.event.id,
                                " is too wide for it; list that event earlier"));
}

void check_shared_registers(const hw::Chip& chip, std::span<const Counter> counters) {
  const hw::Block* earlier = nullptr;
  for (const Counter& counter : counters) {
    const hw::Block* block = counter.block;
    if (!block->has(hw::kSequencer) || block == earlier) continue;
    if (earlier != nullptr && earlier->registers == block->registers) {
      throw std::runtime_error(text(chip.name, ": blocks ", earlier->name, " and ", block->name,
                                    " share their registers, so they cannot be counted together"));
    }
    earlier = block;
  }
}

}  // namespace

void check_event_count(uint64_t count) {
  if (count > kMaxEvents) {
    throw std::runtime_error(text(count, " events were asked for, and the limit is ", kMaxEvents));
  }
}

Plan::Plan(const hw::Chip& chip, std::span<const Event> events) : chip_(&chip) {
  check_event_count(events.size());
  counters_.reserve(events.size() + 1);
  SlotsUsed used{};
  if (std::ranges::any_of(events, [](const Event& event) { return event.flags != 0; })) {
    add_with_sources(events, used);
  } else {
    for (const Event& event : events) add(event, Counter::kRequested, used, events);
  }
  if (chip.has(hw::kAlwaysReadsGrbm) && !events.empty() && used[chip.block(hw::kGrbm).first_unit] == 0) {
    add({.block = hw::kGrbm}, Counter::kHidden, used, events);
  }
  check_shared_registers(chip, counters_);
}

// An accumulating counter integrates the one in the slot before it, so that slot must count its source.
void Plan::add_with_sources(std::span<const Event> events, SlotsUsed& used) {
  std::vector<Event> sorted(events.begin(), events.end());
  std::ranges::sort(sorted, {}, [](const Event& e) { return std::tie(e.block, e.instance, e.id, e.flags); });
  for (const Event& event : sorted) {
    validate(*chip_, event);
    const Event source{event.instance, event.id, kNoAccumulation, event.block};
    if (event != source && (counters_.empty() || counters_.back().event != source)) {
      add(source, Counter::kHidden, used, events);
    }
    add(event, Counter::kRequested, used, events);
  }
}

void Plan::add(const Event& event, Counter::Role role, SlotsUsed& used, std::span<const Event> request) {
  const hw::Block& block = validate(*chip_, event);
  uint32_t& samples = block.scope == hw::Scope::kHub ? hub_samples_ : xcc_samples_;
  Counter& counter = counters_.emplace_back(Counter{event, &block, samples, 0, 0, Counter::kSpecial});
  samples += block.places.size();
  traits_ |= block.traits;
  uses_perfmon_control_ |= !block.has(hw::kUngoverned);
  if (is_special(block, event)) return;

  counter.role = role;
  counter.slot = used[block.first_unit + event.instance]++;
  if (counter.slot == block.counters) refuse_surplus(*chip_, block, event.instance, request);
  if (event.id > counter.registers().max_event) refuse_narrow_slot(*chip_, counter);
  counter.selected_id = event.flags == kNoAccumulation ? event.id
                        : event.flags == kEveryCycle   ? chip_->target.variant.accumulate_each_cycle
                                                       : kAccumulateEachFourthCycle;
}

}  // namespace aqlprof::pmc
