#include "profiler/metrics/packing.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <utility>

namespace aqlprof::metrics {
namespace {

// The search counts its work and not its time, so that a plan is the same on every machine.
constexpr size_t kSearchEffort = 2000000;  // slots tried in passes
constexpr size_t kMaxSearchedGroups = 1000;
// Of the passes that hold a slot already, the first placing tries only the latest, so that it stays linear.
constexpr size_t kHoldersTried = 8;

// Passes being filled. Slots are taken out in the reverse of the order in which they were put in.
class Passes {
 public:
  explicit Passes(const Hardware& hardware)
      : hardware_(hardware), holders_(hardware.slots.size()), spare_(hardware.banks.size()) {}

  size_t mark() const { return log_.size(); }
  size_t effort() const { return effort_; }

  const std::vector<uint32_t>& holders(uint32_t slot) const { return holders_[slot]; }

  // Leaves the group in even if it does not fit, and says whether it does.
  bool put(const Group& group, uint32_t pass) {
    while (pass >= contents_.size()) contents_.emplace_back(hardware_.banks.size());
    for (const uint32_t slot : group) {
      ++effort_;
      const auto& [bank, rival] = hardware_.slots[slot];
      std::vector<uint32_t>& taken = contents_[pass][bank];
      const auto holds = [&](uint32_t one) {
        return std::find(taken.begin(), taken.end(), one) != taken.end();
      };
      if (holds(slot)) continue;
      const uint32_t cost = rival && holds(*rival) ? 2 : 1;
      log_.push_back({slot, cost});
      spare_[bank] -= holders_[slot].empty() ? cost - 1 : cost;
      holders_[slot].push_back(pass);
      taken.insert(taken.end(), cost, slot);

      const auto& [capacity, excludes] = hardware_.banks[bank];
      if (taken.size() > capacity || (excludes && !contents_[pass][*excludes].empty())) return false;
    }
    return true;
  }

  void undo(size_t mark) {
    for (; log_.size() > mark; log_.pop_back()) {
      const auto [slot, cost] = log_.back();
      const uint32_t bank = hardware_.slots[slot].bank;
      std::vector<uint32_t>& taken = contents_[holders_[slot].back()][bank];
      taken.resize(taken.size() - cost);
      holders_[slot].pop_back();
      spare_[bank] += holders_[slot].empty() ? cost - 1 : cost;
    }
  }

  // How many slots the group would add to the pass, if it fits there.
  std::optional<size_t> slots_added(const Group& group, uint32_t pass) {
    const size_t before = mark();
    const auto added = put(group, pass) ? std::optional(mark() - before) : std::nullopt;
    undo(before);
    return added;
  }

  // The candidates that can take the group, after the slots that it would add, fewest first.
  std::vector<std::pair<size_t, uint32_t>> choices(const Group& group,
                                                   const std::vector<uint32_t>& candidates) {
    std::vector<std::pair<size_t, uint32_t>> found;
    for (const uint32_t pass : candidates) {
      if (const auto added = slots_added(group, pass)) found.emplace_back(*added, pass);
    }
    std::sort(found.begin(), found.end());
    return found;
  }

  // From empty passes: works out how many slots each bank can spend on repeats.
  void limit_to(size_t count, const std::vector<size_t>& demand) {
    for (size_t bank = 0; bank < demand.size(); ++bank) {
      spare_[bank] = static_cast<ptrdiff_t>(count * hardware_.banks[bank].capacity - demand[bank]);
    }
  }

  bool has_room_for_the_rest(const Group& last_put) const {
    return std::all_of(last_put.begin(), last_put.end(),
                       [&](uint32_t slot) { return spare_[hardware_.slots[slot].bank] >= 0; });
  }

 private:
  struct Change {
    uint32_t slot;
    uint32_t cost;
  };

  const Hardware& hardware_;
  std::vector<std::vector<std::vector<uint32_t>>> contents_;  // slots, by pass and bank
  std::vector<std::vector<uint32_t>> holders_;                // the passes that hold each slot
  std::vector<ptrdiff_t> spare_;                              // by bank
  std::vector<Change> log_;
  size_t effort_ = 0;
};

// Packs groups that compete with each other, directly or through others.
class Search {
 public:
  Search(const Hardware& hardware, std::vector<const Group*> groups)
      : hardware_(hardware), groups_(std::move(groups)), passes_(hardware), demand_(hardware.banks.size()) {
    std::vector<bool> seen(hardware.slots.size());
    for (const Group* group : groups_) {
      for (const uint32_t slot : *group) {
        if (!seen[slot]) ++demand_[hardware.slots[slot].bank];
        seen[slot] = true;
      }
    }
  }

  Packing run() {
    Packing best = first_fit();
    best.lower_bound = capacity_bound();
    if (groups_.size() > kMaxSearchedGroups) return best;
    effort_limit_ = passes_.effort() + kSearchEffort;
    if (best.pass_count > best.lower_bound) best.lower_bound = std::max(best.lower_bound, conflict_bound());

    effort_limit_ = passes_.effort() + kSearchEffort;
    pass_of_.resize(groups_.size());
    while (best.pass_count > best.lower_bound) {
      allowed_ = best.pass_count - 1;
      passes_.undo(0);
      passes_.limit_to(allowed_, demand_);
      if (!place_from(0, 0)) {
        if (passes_.effort() <= effort_limit_) best.lower_bound = best.pass_count;
        break;
      }
      best.pass_of = pass_of_;
      best.pass_count = *std::max_element(pass_of_.begin(), pass_of_.end()) + 1;
    }
    return best;
  }

 private:
  // Each group goes to the earliest of the passes to which it adds least.
  Packing first_fit() {
    Packing packing;
    // Passes only fill up, so a group starts to look where the last with the same banks found room.
    std::map<std::vector<uint32_t>, uint32_t> first_with_room;
    for (const Group* group : groups_) {
      std::vector<uint32_t> banks;
      std::vector<uint32_t> candidates;
      for (const uint32_t slot : *group) {
        banks.push_back(hardware_.slots[slot].bank);
        const std::vector<uint32_t>& holders = passes_.holders(slot);
        std::copy_n(holders.rbegin(), std::min(holders.size(), kHoldersTried),
                    std::back_inserter(candidates));
      }
      std::sort(banks.begin(), banks.end());
      uint32_t& first = first_with_room[banks];
      while (!passes_.slots_added(*group, first)) ++first;
      candidates.push_back(first);
      std::sort(candidates.begin(), candidates.end());
      candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());

      const uint32_t pass = passes_.choices(*group, candidates).front().second;
      passes_.put(*group, pass);
      packing.pass_of.push_back(pass);
      packing.pass_count = std::max<size_t>(packing.pass_count, pass + 1);
    }
    passes_.undo(0);
    return packing;
  }

  size_t capacity_bound() const {
    const auto passes_for = [&](uint32_t bank) {
      return (demand_[bank] + hardware_.banks[bank].capacity - 1) / hardware_.banks[bank].capacity;
    };
    size_t bound = 0;
    for (uint32_t bank = 0; bank < demand_.size(); ++bank) {
      const auto& excludes = hardware_.banks[bank].excludes;
      bound = std::max(bound, passes_for(bank) + (excludes ? passes_for(*excludes) : 0));
    }
    return bound;
  }

  // Groups of which no two fit together need a pass each. Looks for such a set among their parts in each
  // bank.
  size_t conflict_bound() {
    std::map<uint32_t, std::vector<Group>> parts_by_bank;
    for (const Group* group : groups_) {
      std::map<uint32_t, Group> parts;
      for (const uint32_t slot : *group) parts[hardware_.slots[slot].bank].push_back(slot);
      for (auto& [bank, part] : parts) parts_by_bank[bank].push_back(std::move(part));
    }
    size_t bound = 0;
    for (auto& [bank, parts] : parts_by_bank) {
      std::stable_sort(parts.begin(), parts.end(), [](auto& a, auto& b) { return a.size() > b.size(); });
      std::vector<const Group*> apart;
      for (const Group& part : parts) {
        if (passes_.effort() > effort_limit_) return bound;
        const auto conflicts = [&](const Group* other) {
          const bool fits = passes_.put(part, 0) && passes_.put(*other, 0);
          passes_.undo(0);
          return !fits;
        };
        if (std::all_of(apart.begin(), apart.end(), conflicts)) apart.push_back(&part);
        bound = std::max(bound, apart.size());
      }
    }
    return bound;
  }

  // Depth first. Empty passes are all alike, so only the first of them is tried.
  bool place_from(size_t index, size_t used) {
    if (index == groups_.size()) return true;
    const Group& group = *groups_[index];
    const size_t before = passes_.mark();
    std::vector<uint32_t> candidates(std::min(used + 1, allowed_));
    std::iota(candidates.begin(), candidates.end(), 0);
    for (const auto& [added, pass] : passes_.choices(group, candidates)) {
      if (passes_.effort() > effort_limit_) break;
      passes_.put(group, pass);
      pass_of_[index] = pass;
      if (passes_.has_room_for_the_rest(group) && place_from(index + 1, std::max<size_t>(used, pass + 1))) {
        return true;
      }
      passes_.undo(before);
      if (added == 0) break;  // no other pass can do better than one that holds it already
    }
    return false;
  }

  const Hardware& hardware_;
  std::vector<const Group*> groups_;
  Passes passes_;
  std::vector<size_t> demand_;  // different slots, by bank
  std::vector<uint32_t> pass_of_;
  size_t allowed_ = 0;
  size_t effort_limit_ = 0;
};

// Sets of groups that share no bank can be packed apart, and laid over each other.
std::vector<std::vector<size_t>> independent_sets(const Hardware& hardware,
                                                  const std::vector<Group>& groups) {
  std::vector<uint32_t> set_of(hardware.banks.size());
  std::iota(set_of.begin(), set_of.end(), 0);
  const auto join = [&](uint32_t bank, uint32_t other) {
    const uint32_t from = set_of[bank];
    const uint32_t to = set_of[other];
    if (from != to) std::replace(set_of.begin(), set_of.end(), from, to);
  };
  const auto bank_of = [&](uint32_t slot) { return hardware.slots[slot].bank; };
  for (uint32_t bank = 0; bank < set_of.size(); ++bank)
    join(bank, hardware.banks[bank].excludes.value_or(bank));
  for (const Group& group : groups) {
    for (const uint32_t slot : group) join(bank_of(slot), bank_of(group[0]));
  }
  std::vector<std::vector<size_t>> sets(set_of.size());
  for (size_t i = 0; i < groups.size(); ++i) sets[set_of[bank_of(groups[i][0])]].push_back(i);
  std::erase_if(sets, [](const auto& set) { return set.empty(); });
  return sets;
}

}  // namespace

bool fits_one_pass(const Hardware& hardware, const Group& group) {
  std::map<uint32_t, uint32_t> loads;
  for (const uint32_t slot : group) {
    const auto& [bank, rival] = hardware.slots[slot];
    loads[bank] += rival && *rival < slot && std::binary_search(group.begin(), group.end(), *rival) ? 2 : 1;
  }
  return std::all_of(loads.begin(), loads.end(), [&](const auto& load) {
    const auto& [capacity, excludes] = hardware.banks[load.first];
    return load.second <= capacity && !(excludes && loads.contains(*excludes));
  });
}

Packing pack(const Hardware& hardware, const std::vector<Group>& groups) {
  Packing whole{std::vector<uint32_t>(groups.size())};
  for (std::vector<size_t>& set : independent_sets(hardware, groups)) {
    // Large groups first: small ones fill the gaps, or find their slots already there.
    std::stable_sort(set.begin(), set.end(),
                     [&](size_t a, size_t b) { return groups[a].size() > groups[b].size(); });
    std::vector<const Group*> members(set.size());
    std::transform(set.begin(), set.end(), members.begin(), [&](size_t i) { return &groups[i]; });

    const Packing part = Search(hardware, std::move(members)).run();
    for (size_t i = 0; i < set.size(); ++i) whole.pass_of[set[i]] = part.pass_of[i];
    whole.pass_count = std::max(whole.pass_count, part.pass_count);
    whole.lower_bound = std::max(whole.lower_bound, part.lower_bound);
  }
  return whole;
}

}  // namespace aqlprof::metrics
