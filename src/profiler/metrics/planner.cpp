#include "profiler/metrics/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "profiler/metrics/packing.h"

namespace aqlprof::metrics {
namespace {

Counter on_every_instance(Counter counter) {
  counter.instance.reset();
  return counter;
}

// The counter that must be in the slot before this one, if any.
std::optional<Counter> source_of(const Counter& counter) {
  if (counter.accumulation == Accumulation::kNone && !counter.source) return std::nullopt;
  return Counter{counter.block, counter.source.value_or(counter.id), Accumulation::kNone, counter.instance};
}

// What must be programmed to get each of the quantity's inputs.
std::vector<Counter> programmed_counters(const CounterBlocks& gpu, const Quantity& quantity) {
  std::vector<Counter> counters = quantity.inputs;
  for (Counter& counter : counters) {
    if (gpu.block(counter.block).instances == 1) counter.instance.reset();
  }
  return counters;
}

bool needs_wide_slot(const CounterBlocks& gpu, const Counter& counter) {
  const Block& block = gpu.block(counter.block);
  return counter.id > UINT8_MAX && block.wide_slots < block.slots;
}

// States counters as the banks and slots of a packing problem. Each bank has a twin for its wide slots.
class SlotMap {
 public:
  SlotMap(const CounterBlocks& gpu, const std::map<Counter, size_t>& counters) : gpu_(gpu) {
    // One bank stands for all of a block's instances, unless a counter singles one out.
    std::map<uint32_t, uint32_t> bank_counts;
    for (const auto& [counter, rank] : counters) {
      uint32_t& count = bank_counts[counter.block];
      count = std::max(count, counter.instance ? gpu.block(counter.block).instances : 1);
    }
    for (const auto& [block, count] : bank_counts) {
      banks_[block] = {static_cast<uint32_t>(hardware_.banks.size()), count};
      hardware_.banks.insert(hardware_.banks.end(), count, {gpu.block(block).slots});
      hardware_.banks.insert(hardware_.banks.end(), count, {gpu.block(block).wide_slots});
    }
    for (const auto& [block, range] : banks_) {
      const auto& other = gpu.block(block).excludes;
      if (other && banks_.contains(*other)) hardware_.banks[range.first].excludes = banks_.at(*other).first;
    }
  }

  const Hardware& hardware() const { return hardware_; }

  Group group(std::span<const Counter> counters) {
    std::set<uint32_t> slots;
    for (const Counter& counter : counters) {
      const auto [first, count] = banks_.at(counter.block);
      for (uint32_t instance = 0; instance < count; ++instance) {
        if (counter.instance.value_or(instance) != instance) continue;
        slots.insert(slot(first + instance, counter.id, counter.accumulation));
        if (needs_wide_slot(gpu_, counter)) slots.insert(slot(first + count + instance, counter.id));
        if (const auto source = source_of(counter)) slots.insert(slot(first + instance, source->id));
      }
    }
    return {slots.begin(), slots.end()};
  }

 private:
  struct Range {
    uint32_t first;
    uint32_t count;
  };

  uint32_t slot(uint32_t bank, uint32_t id, Accumulation accumulation = Accumulation::kNone) {
    const auto [entry, is_new] = slots_.emplace(std::tuple(bank, id, accumulation), hardware_.slots.size());
    if (!is_new) return entry->second;
    hardware_.slots.push_back({bank});
    // Only one accumulator can follow a source, so both resolutions together need a second copy of it.
    const auto other = accumulation == Accumulation::kLowRes ? Accumulation::kHighRes : Accumulation::kLowRes;
    if (const auto rival = slots_.find({bank, id, other});
        accumulation != Accumulation::kNone && rival != slots_.end()) {
      hardware_.slots.back().rival = rival->second;
      hardware_.slots[rival->second].rival = entry->second;
    }
    return entry->second;
  }

  const CounterBlocks& gpu_;
  Hardware hardware_;
  std::map<uint32_t, Range> banks_;  // by block
  std::map<std::tuple<uint32_t, uint32_t, Accumulation>, uint32_t> slots_;
};

// Lists the counters in the order of the request, but wide ids first, and each source just before its
// accumulator.
Pass make_pass(const CounterBlocks& gpu, const std::set<Counter>& wanted,
               const std::map<Counter, size_t>& ranks) {
  std::vector<Counter> ordered(wanted.begin(), wanted.end());
  std::sort(ordered.begin(), ordered.end(),
            [&](const Counter& a, const Counter& b) { return ranks.at(a) < ranks.at(b); });
  std::stable_partition(ordered.begin(), ordered.end(),
                        [&](auto& each) { return needs_wide_slot(gpu, each); });
  std::set<Counter> sources;
  for (const Counter& counter : ordered) {
    if (const auto source = source_of(counter)) sources.insert(*source);
  }

  Pass pass;
  std::set<Event> listed;
  const auto list = [&](const Counter& counter) {
    pass.counters.push_back(counter);
    // A source is listed once: the library adds the copy that a second accumulator needs.
    for (const Event& event : gpu.events(counter)) {
      if (listed.insert(event).second) pass.events.push_back(event);
    }
  };
  for (const Counter& counter : ordered) {
    if (sources.contains(counter) || (counter.instance && wanted.contains(on_every_instance(counter))))
      continue;
    if (const auto source = source_of(counter)) list(*source);
    list(counter);
  }
  return pass;
}

// By the evaluator's rule: the first pass that has all the inputs.
void assign_quantities(const CounterBlocks& gpu, std::span<const Quantity> quantities, Plan& plan) {
  if (plan.passes.empty()) return;
  const auto hash = [](const Event& event) {
    return (size_t{event.id} << 8 | event.block) << 8 | event.instance;
  };
  std::unordered_map<Event, std::vector<size_t>, decltype(hash)> holders;
  for (size_t pass = 0; pass < plan.passes.size(); ++pass) {
    for (const Event& event : plan.passes[pass].events) holders[event].push_back(pass);
  }
  const std::vector<size_t> first_pass = {0};
  for (size_t i = 0; i < quantities.size(); ++i) {
    std::vector<const std::vector<size_t>*> lists;
    for (const Counter& counter : quantities[i].inputs) {
      for (const Event& event : gpu.events(counter)) lists.push_back(&holders.at(event));
    }
    if (lists.empty()) lists.push_back(&first_pass);
    const auto has_all = [&](size_t pass) {
      return std::all_of(lists.begin(), lists.end(), [&](const auto* list) {
        return std::binary_search(list->begin(), list->end(), pass);
      });
    };
    const std::vector<size_t>& shortest = **std::min_element(
        lists.begin(), lists.end(), [](auto* a, auto* b) { return a->size() < b->size(); });
    if (const auto pass = std::find_if(shortest.begin(), shortest.end(), has_all); pass != shortest.end()) {
      plan.passes[*pass].quantities.push_back(i);
    }
  }
}

}  // namespace

Plan plan_passes(const Catalogue& catalogue, std::span<const Quantity> quantities) {
  const CounterBlocks& gpu = catalogue.gpu();
  std::vector<std::vector<Counter>> needs;
  std::map<Counter, size_t> ranks;
  for (const Quantity& quantity : quantities) {
    needs.push_back(programmed_counters(gpu, quantity));
    for (const Counter& counter : needs.back()) ranks.emplace(counter, ranks.size());
  }
  if (ranks.size() > kMaxCounters) {
    throw std::runtime_error(
        fmt::format("{} counters are more than the limit of {}", ranks.size(), kMaxCounters));
  }

  Plan plan;
  SlotMap slots(gpu, ranks);
  std::vector<Group> groups;
  std::vector<std::span<const Counter>> members;
  std::set<std::vector<Counter>> seen;
  const auto keep_together = [&](std::span<const Counter> counters) {
    Group group = slots.group(counters);
    if (!fits_one_pass(slots.hardware(), group)) return false;
    if (!group.empty() && seen.emplace(counters.begin(), counters.end()).second) {
      groups.push_back(std::move(group));
      members.push_back(counters);
    }
    return true;
  };
  for (size_t i = 0; i < needs.size(); ++i) {
    if (keep_together(needs[i])) continue;
    plan.split.push_back(i);
    for (const Counter& counter : needs[i]) keep_together({&counter, 1});
  }

  const Packing packing = pack(slots.hardware(), groups);
  std::vector<std::set<Counter>> wanted(packing.pass_count);
  for (size_t i = 0; i < groups.size(); ++i)
    wanted[packing.pass_of[i]].insert(members[i].begin(), members[i].end());
  for (const std::set<Counter>& counters : wanted) plan.passes.push_back(make_pass(gpu, counters, ranks));
  plan.lower_bound = packing.lower_bound;
  assign_quantities(gpu, quantities, plan);
  return plan;
}

}  // namespace aqlprof::metrics
