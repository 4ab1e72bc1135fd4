#include "simulator/checks/wait_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <vector>

namespace aqlprof::sim::checks {
namespace {

using execute::Waits;

std::string register_name(uint16_t number) {
  if (number >= isa::kFirstAccumulator) return fmt::format("a{}", number - isa::kFirstAccumulator);
  if (number >= isa::kFirstVector) return fmt::format("v{}", number - isa::kFirstVector);
  return number / 2 == isa::kVcc / 2 ? "vcc" : fmt::format("s{}", number);
}

std::optional<uint16_t> first_in_both(const std::vector<execute::Registers>& some,
                                      const std::vector<execute::Registers>& others) {
  for (const execute::Registers& one : some) {
    for (const execute::Registers& other : others) {
      const uint16_t first = std::max(one.first, other.first);
      if (first != isa::kNull && first < std::min(one.first + one.count, other.first + other.count))
        return first;
    }
  }
  return std::nullopt;
}

// A flat instruction counts in two queues, and its data comes through that of the space that it reached.
Waits::Queue queue_of(const execute::Step& step) {
  const Waits& waits = step.instruction.waits;
  if (waits.joins(Waits::kScalar)) return Waits::kScalar;
  const bool only_lds = !step.accesses.empty() && step.accesses.front().space == execute::Access::Space::kLds;
  return waits.joins(Waits::kLoads) && !only_lds ? Waits::kLoads : Waits::kLds;
}

// One wave's.
class PendingLoads {
 public:
  void step(const execute::Step& step, const execute::Workgroup& workgroup) {
    const Waits& waits = step.instruction.waits;
    if (!loads_.empty() && (waits.named & awaited_).any()) check(step, workgroup);
    if (waits.joined != 0) issue(step);
    if (waits.is_wait) complete(waits.left);
  }

 private:
  struct Load {
    const execute::Instruction* instruction;
    uint64_t lanes;
    Waits::Queue queue;
    uint32_t ticket;  // how many had joined its queue, itself included
  };

  void issue(const execute::Step& step) {
    constexpr size_t kMoreThanQueuesHold = 512;
    const Waits& waits = step.instruction.waits;
    for (uint32_t queue = 0; queue < Waits::kQueues; ++queue) issued_[queue] += waits.joined >> queue & 1;
    // The other half of such a load's register stays free to use, and instructions do not say which they do.
    if (step.instruction.writes.empty() || waits.loads_half) return;
    if (loads_.size() >= kMoreThanQueuesHold) complete_overflow(waits);
    const Waits::Queue queue = queue_of(step);
    if (loads_.empty()) loads_.reserve(16);
    loads_.push_back({&step.instruction, step.exec, queue, issued_[queue]});
    awaited_ |= waits.loaded;
  }

  void complete(const std::array<uint8_t, Waits::kQueues>& left) {
    std::erase_if(loads_,
                  [&](const Load& load) { return issued_[load.queue] - load.ticket >= left[load.queue]; });
    awaited_.reset();
    for (const Load& load : loads_) awaited_ |= load.instruction->waits.loaded;
  }

  void complete_overflow(const Waits& waits) { complete({63, 63, waits.lds_depth, Waits::kAny}); }

  void check(const execute::Step& step, const execute::Workgroup& workgroup) {
    const execute::Instruction& user = step.instruction;
    complete_overflow(user.waits);
    for (const Load& load : loads_) {
      const auto read = first_in_both(user.reads, load.instruction->writes);
      // A later load may have the same destination, since it arrives later too.
      const auto used =
          read || user.waits.joined != 0 ? read : first_in_both(user.writes, load.instruction->writes);
      const uint64_t lanes =
          load.queue == Waits::kScalar ? step.exec | (step.exec == 0 ? 1 : 0) : step.exec & load.lanes;
      if (!used || lanes == 0) continue;
      const uint32_t lane = std::countr_zero(lanes);
      throw execute::Violation{fmt::format("{} is {} before its load has been waited for",
                                           register_name(*used), read ? "used" : "overwritten"),
                               lane,
                               execute::Site{load.instruction->address, load.instruction->text, workgroup.id,
                                             workgroup.item(step.wave, lane)}};
    }
  }

  std::vector<Load> loads_;
  execute::RegisterSet awaited_;
  std::array<uint32_t, Waits::kQueues> issued_{};
};

class WaitWatcher final : public execute::WorkgroupObserver {
 public:
  explicit WaitWatcher(const execute::Workgroup& workgroup)
      : workgroup_(workgroup), waves_(workgroup.waves) {}

  void step(const execute::Step& step) override { waves_[step.wave].step(step, workgroup_); }

 private:
  execute::Workgroup workgroup_;
  std::vector<PendingLoads> waves_;
};

}  // namespace

std::unique_ptr<execute::WorkgroupObserver> WaitCheck::watch(const execute::Workgroup& workgroup) {
  return std::make_unique<WaitWatcher>(workgroup);
}

}  // namespace aqlprof::sim::checks
