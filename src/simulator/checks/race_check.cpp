// Each access has a time. An earlier one comes before a wave's if it is the wave's own, if a barrier lies
// between, or if its wave has since released and this one has acquired. Which flag they did that by is not
// kept, as vector clocks would grow with the square of the grid. That can hide a race, but never invent one.
#include "simulator/checks/race_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulator/checks/recent_steps.h"
#include "simulator/checks/shadow.h"
#include "simulator/checks/spin_loops.h"

namespace aqlprof::sim::checks {
namespace {

using execute::Access;

// What the check needs to know of an instruction that reaches memory.
struct Accessor {
  Accessor(const execute::Instruction& instruction, uint32_t number)
      : instruction(instruction), number(number) {
    const isa::Syntax& syntax = instruction.parts.front();
    const auto says = [&](std::string_view word) { return syntax.mnemonic.find(word) != std::string::npos; };
    // Before gfx942, glc with slc only asks not to keep the data.
    coherent = (syntax.has("glc") && !syntax.has("slc")) || syntax.has("sc0") || syntax.has("sc1") ||
               syntax.has("scope");
    exchanges = says("swap") || says("cmpst") || says("xchg");
    high_half = says("d16_hi");
  }

  Role role(const Access& access, uint32_t lane) const {
    if (access.kind == Access::Kind::kAtomic) {
      // Adding nothing is an old way to load atomically.
      const bool adds_nothing = access.data != nullptr && word(access, lane, 0) == 0 &&
                                (access.bytes == 4 || word(access, lane, 4) == 0);
      return exchanges || adds_nothing ? Role::kExchange : Role::kUpdate;
    }
    if (access.kind == Access::Kind::kLoad) return coherent ? Role::kPoll : Role::kRead;
    return coherent ? Role::kExchange : Role::kWrite;
  }

  // What a lane stores, from this byte to the end of its register.
  uint32_t word(const Access& access, uint32_t lane, uint32_t offset) const {
    return access.data[offset / 4 * 64 + lane] >> 8 * (offset % 4 + (high_half ? 2 : 0));
  }

  const execute::Instruction& instruction;
  uint32_t number;
  bool coherent;
  bool exchanges;
  bool high_half;
};

const char* noun_of(Role role) {
  return role == Role::kRead ? "a load" : role == Role::kWrite ? "a store" : "an atomic operation";
}

}  // namespace

struct RaceCheck::Grid {
  Grid(const std::string& target, uint32_t wave_size, execute::Surroundings& surroundings)
      : spin_loops(target, wave_size, surroundings) {}

  const Accessor& accessor_of(const execute::Instruction& instruction) {
    const auto [entry, is_new] = numbers.try_emplace(&instruction, accessors.size());
    return is_new ? accessors.emplace_back(instruction, entry->second) : accessors[entry->second];
  }

  static uint64_t wave_key(uint32_t workgroup, uint32_t wave) { return uint64_t{workgroup} << 32 | wave; }

  // Others may come after all that the workgroup's waves did until then.
  void release(uint32_t workgroup, uint64_t time) {
    uint64_t& known = released_by_workgroup[workgroup];
    known = std::max(known, time);
  }

  bool is_released(const Touch& touch) const {
    if (touch.time <= released_by_workgroup[touch.workgroup]) return true;
    const auto own =
        released_by_wave.find(wave_key(touch.workgroup, touch.item / workgroups.front().wave_size));
    return own != released_by_wave.end() && touch.time <= own->second;
  }

  execute::Site site_of(const Touch& touch) const {
    const execute::Instruction& instruction = accessors[touch.instruction].instruction;
    const execute::Workgroup& workgroup = workgroups[touch.workgroup];
    return {instruction.address, instruction.text, workgroup.id, workgroup.item(0, touch.item)};
  }

  uint64_t now = 0;
  Shadow global;
  SpinLoops spin_loops;
  std::deque<Accessor> accessors;
  std::unordered_map<const execute::Instruction*, uint32_t> numbers;
  std::deque<execute::Workgroup> workgroups;
  std::vector<uint64_t> released_by_workgroup;
  std::unordered_map<uint64_t, uint64_t> released_by_wave;
};

class RaceCheck::Watcher final : public execute::WorkgroupObserver {
 public:
  Watcher(Grid& grid, const execute::Workgroup& workgroup)
      : grid_(grid),
        number_(workgroup.number),
        wave_size_(workgroup.wave_size),
        acquired_(workgroup.waves),
        recent_(workgroup.waves) {}

  void step(const execute::Step& step) override {
    wave_ = step.wave;
    if (acquired_[wave_] == kOnWaking) acquire();
    if (step.instruction.text.starts_with("ds_gws_barrier")) {
      release();
      acquired_[wave_] = kOnWaking;
    }
    for (const Access& access : step.accesses) {
      if (access.space != Access::Space::kScratch) visit(access, grid_.accessor_of(step.instruction));
    }
    recent_[wave_].add(step.instruction);
  }

  void barrier() override {
    barrier_ = ++grid_.now;
    for (uint64_t& time : acquired_) time = time == kOnWaking ? grid_.now : time;
    std::ranges::fill(acquired_, std::ranges::max(acquired_));
  }

 private:
  static constexpr uint64_t kOnWaking = UINT64_MAX;  // from a barrier between workgroups

  // One lane's access to one cell.
  struct Visit {
    Touch touch;
    const Accessor& accessor;
    Access::Space space;
    uint64_t address;
  };

  void visit(const Access& access, const Accessor& accessor) {
    Shadow& shadow = access.space == Access::Space::kLds ? lds_ : grid_.global;
    ++grid_.now;
    acquires_ = false;
    Touch touch{grid_.now, accessor.number, number_};
    for (uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
      const uint32_t lane = std::countr_zero(lanes);
      touch.item = wave_ * wave_size_ + lane;
      touch.role = accessor.role(access, lane);
      shadow.for_cells(access.addresses[lane], access.bytes, [&](Cell& cell, uint32_t offset, uint32_t size) {
        const Visit visit{touch, accessor, access.space, access.addresses[lane] + offset};
        if (touch.role == Role::kRead) return read(cell, visit);
        if (touch.role == Role::kUpdate) return update(cell, visit);
        if (touch.role != Role::kWrite) return synchronise(cell, visit);
        const bool known = access.data != nullptr;
        write(cell, visit,
              known ? std::optional(accessor.word(access, lane, offset) & (size == 1 ? 0xff : UINT32_MAX))
                    : std::nullopt);
      });
    }
    if (acquires_ && !accessor.instruction.writes.empty()) acquire();
    if (access.kind == Access::Kind::kAtomic || touch.role == Role::kExchange) release();
  }

  // Of two that nothing orders, the older is kept: waves run in turn, so the newer is more likely its own to
  // whoever comes next.
  void keep_unordered(Touch& kept, const Touch& touch) const {
    if (kept.time != touch.time && comes_before(kept)) kept = touch;
  }

  void read(Cell& cell, const Visit& visit) {
    if (cell.write.role == Role::kExchange) return synchronise(cell, visit);
    if (!comes_before(cell.write)) {
      if (is_spinning(visit.touch)) return synchronise(cell, visit);
      report(visit, cell.write);
    }
    keep_unordered(cell.read, visit.touch);
  }

  // Stores of one value do no harm in any order, and are how atomic stores of a flag look.
  void write(Cell& cell, const Visit& visit, std::optional<uint32_t> value) {
    const bool repeats = cell.value_known && value == cell.value;
    if (cell.write.time == visit.touch.time) {
      if (!repeats || is_counting(cell, visit.accessor.instruction)) report(visit, cell.write);
      return;
    }
    if (!repeats || is_behind_barrier(cell.write)) {
      if (cell.write.role != Role::kExchange && !comes_before(cell.write)) report(visit, cell.write);
      check_after_read(cell, visit);
    }
    cell.write = visit.touch;
    cell.value = value.value_or(0);
    cell.value_known = value.has_value();
  }

  // As in `*count += 1`, where each lane means to add to the others' sum. Libraries let all lanes of a wave
  // update a value alike in other ways, and mean it to happen once.
  bool is_counting(const Cell& cell, const execute::Instruction& store) const {
    return cell.read.role == Role::kRead && is_own(cell.read) && cell.read.time > barrier_ &&
           recent_[wave_].incremented(store.parts.front().operands.at(1).first);
  }

  void update(Cell& cell, const Visit& visit) {
    if (cell.write.role == Role::kWrite && !comes_before(cell.write)) report(visit, cell.write);
    check_after_read(cell, visit);
    acquires_ |= is_other_instructions(cell.write);
    // Later updates have to come after the store too, as they have to after a read.
    if (cell.write.role == Role::kWrite) cell.read = cell.write;
    if (cell.write.role != Role::kUpdate) cell.write = visit.touch;
    keep_unordered(cell.write, visit.touch);
    cell.value_known = false;
  }

  // On most GPUs an atomic store looks like any other, so it is its reader who shows that it released.
  void synchronise(Cell& cell, const Visit& visit) {
    if (cell.write.role == Role::kWrite && !is_own(cell.write))
      grid_.release(cell.write.workgroup, cell.write.time);
    acquires_ |= is_other_instructions(cell.write);
    if (visit.touch.role == Role::kExchange) cell = {.write = visit.touch};
  }

  void check_after_read(const Cell& cell, const Visit& visit) {
    if (!comes_before(cell.read) && !is_spinning(cell.read)) report(visit, cell.read);
  }

  bool is_spinning(const Touch& read) {
    return grid_.spin_loops.include(grid_.accessors[read.instruction].instruction.address);
  }
  bool is_other_instructions(const Touch& touch) const {
    return touch.role != Role::kNone && touch.time != grid_.now;
  }
  bool is_own(const Touch& touch) const {
    return touch.role != Role::kNone && touch.workgroup == number_ && touch.item / wave_size_ == wave_;
  }

  bool is_behind_barrier(const Touch& touch) const {
    return touch.workgroup == number_ && touch.time < barrier_;
  }

  // A wave's lanes run in step, and compilers drop the barriers of a workgroup that has only one wave.
  bool comes_before(const Touch& touch) const {
    return touch.role == Role::kNone || is_own(touch) || is_behind_barrier(touch) ||
           (touch.time <= acquired_[wave_] && grid_.is_released(touch));
  }

  void acquire() { acquired_[wave_] = grid_.now; }

  void release() {
    grid_.released_by_wave[Grid::wave_key(number_, wave_)] = grid_.now;
    grid_.release(number_, barrier_);
  }

  [[noreturn]] void report(const Visit& visit, const Touch& earlier) const {
    const std::string place = visit.space == Access::Space::kLds
                                  ? fmt::format("offset {} of LDS", visit.address)
                                  : fmt::format("{:#x} in global memory", visit.address);
    throw execute::Violation{
        fmt::format("data race at {}: {}, and {} by another work-item, with no barrier or atomic between",
                    place, noun_of(visit.touch.role), noun_of(earlier.role)),
        visit.touch.item % wave_size_, grid_.site_of(earlier),
        visit.space == Access::Space::kLds ? std::nullopt : std::optional(visit.address)};
  }

  Grid& grid_;
  uint32_t number_;
  uint32_t wave_size_;
  Shadow lds_;
  uint64_t barrier_ = 0;             // the time of the last
  std::vector<uint64_t> acquired_;   // by wave: it comes after what was released until then
  std::vector<RecentSteps> recent_;  // by wave
  uint32_t wave_ = 0;                // that of the present step
  bool acquires_ = false;            // a lane of the present access has seen what another passed on
};

RaceCheck::RaceCheck(const std::string& target, const execute::Launch& launch,
                     execute::Surroundings& surroundings)
    : grid_(std::make_unique<Grid>(target, launch.kernel.wave_size(), surroundings)) {}

RaceCheck::~RaceCheck() = default;

std::unique_ptr<execute::WorkgroupObserver> RaceCheck::watch(const execute::Workgroup& workgroup) {
  grid_->workgroups.push_back(workgroup);
  grid_->released_by_workgroup.push_back(0);
  return std::make_unique<Watcher>(*grid_, workgroup);
}

}  // namespace aqlprof::sim::checks
