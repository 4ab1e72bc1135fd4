#include "simulator/execute/interpreter.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

namespace aqlprof::sim::execute {
namespace {

// In instructions. A wave that polls is charged more, so that it soon makes way for the one that it waits
// for.
constexpr uint64_t kWaveTurn = 1 << 14;
constexpr uint64_t kSlice = 1 << 16;
constexpr uint64_t kPollCharge = 1 << 9;

constexpr uint64_t kCyclesPerInstruction = 4;
constexpr uint32_t kSlicesPerDigest = 8;
// Hardware leaves in LDS what was there, so a kernel must not count on zeros.
constexpr std::byte kStaleLds{0xcd};

uint32_t most_waves(const Launch& launch) {
  const uint32_t items = launch.workgroup[0] * launch.workgroup[1] * launch.workgroup[2];
  return (items + launch.kernel.wave_size() - 1) / launch.kernel.wave_size();
}

}  // namespace

Interpreter::Interpreter(const Launch& launch, const WaveStart& start, Code& code, Surroundings& surroundings,
                         GridBarriers& grid_barriers)
    : start_(start), code_(code), shared_{{surroundings, launch, most_waves(launch)}, grid_barriers} {
  for (uint32_t number = 0; number < most_waves(launch); ++number) {
    waves_.emplace_back(shared_, launch.kernel.wave_size(), number);
  }
}

void Interpreter::start(const Workgroup& workgroup, const Watchers& watchers) {
  workgroup_ = workgroup;
  watchers_ = &watchers;
  quiet_slices_ = 0;
  repetition_ = {};
  shared_.signalled = 0;
  std::ranges::fill(shared_.memory.lds(), kStaleLds);
  for (Wave& wave : waves_) {
    wave.state = Wave::State::kEnded;
    if (wave.number < workgroup.waves) start_.start(wave, workgroup);
  }
}

Progress Interpreter::run_slice() {
  shared_.memory.begin_slice();
  const uint64_t polls = shared_.polls;
  for (uint64_t work = 0; work < kSlice;) {
    for (Wave& wave : waves_) work += run_wave(wave);
    if (std::ranges::all_of(waves_, [](const Wave& wave) { return wave.state == Wave::State::kEnded; })) {
      return Progress::kEnded;
    }
    if (!pass_barriers()) break;
  }
  return goes_in_circles()        ? Progress::kStuck
         : shared_.polls != polls ? Progress::kWaiting
                                  : Progress::kWorking;
}

uint64_t Interpreter::run_wave(Wave& wave) {
  const uint64_t polls = shared_.polls;
  uint64_t instructions = 0;
  const auto work = [&] { return instructions + (shared_.polls - polls) * kPollCharge; };
  while (wave.state == Wave::State::kRunning && work() < kWaveTurn) {
    const Block& block = code_.block_at(wave.pc);
    run_block(wave, block);
    instructions += block.operations.size();
    wave.clock += block.operations.size() * kCyclesPerInstruction;
  }
  return work();
}

void Interpreter::run_block(Wave& wave, const Block& block) {
  wave.pc = block.address + block.bytes.size();
  wave.jumped = false;
  for (const Operation& operation : block.operations) {
    try {
      const uint64_t exec = wave.exec();
      shared_.memory.begin_instruction();
      operation.action(wave);
      if (!wave.strays.empty()) wave.strays.follow(wave, operation.instruction, exec);
      for (const auto& watcher : *watchers_) {
        watcher->step({operation.instruction, wave.number, exec, wave.jumped, shared_.memory.accesses()});
      }
    } catch (const StrayLoads::Use& use) {
      throw Report{use.violation.problem, site_of(wave, use.load, use.violation.lane)};
    } catch (const Violation& violation) {
      throw Report{violation.problem, site_of(wave, operation.instruction, violation.lane), violation.other,
                   violation.address};
    }
  }
}

// False if no wave can run until other workgroups have.
bool Interpreter::pass_barriers() {
  using enum Wave::State;
  bool held = false;
  bool runs = false;
  for (Wave& wave : waves_) {
    if (wave.state == kAtGridBarrier && wave.grid_barrier->round != wave.grid_round) wave.state = kRunning;
    held |= wave.state == kAtGridBarrier;
    runs |= wave.state == kRunning;
  }
  if (runs) return true;
  if (held) {
    ++shared_.polls;
    shared_.memory.use().read = true;
    return false;
  }
  // Hardware does not wait for waves that have ended.
  for (Wave& wave : waves_) wave.state = wave.state == kAtBarrier ? kRunning : wave.state;
  shared_.signalled = 0;
  for (const auto& watcher : *watchers_) watcher->barrier();
  return true;
}

// A loop that reads nothing waits for nothing, and one that reads the host's memory may wait as long as it
// likes.
bool Interpreter::goes_in_circles() {
  const Memory::Use& use = shared_.memory.use();
  if (use.wrote_global || use.reached_host || !use.read) {
    quiet_slices_ = 0;
    repetition_ = {};
  } else if (++quiet_slices_ % kSlicesPerDigest == 0) {
    repetition_.add(state_digest());
  }
  return repetition_.found;
}

void Interpreter::Repetition::add(size_t state) {
  if (state == kept) {
    found = true;
    patience = std::exchange(since, 0);
  } else if (since++ >= patience) {
    *this = {.kept = state, .patience = 2 * patience + 1};
  }
}

size_t Interpreter::state_digest() {
  size_t digest = 0;
  const auto add = [&](auto span) {
    digest = digest * 31 +
             std::hash<std::string_view>()({reinterpret_cast<const char*>(span.data()), span.size_bytes()});
  };
  add(shared_.memory.lds());
  add(shared_.memory.scratch());
  for (Wave& wave : waves_) {
    if (wave.state == Wave::State::kEnded) continue;
    add(std::span(&wave.pc, 1));
    add(std::span(wave.scalars));
    add(start_.vectors(wave));
    add(start_.accumulators(wave));
  }
  return digest;
}

Site Interpreter::position() {
  const auto wave = std::ranges::min_element(waves_, {}, [](const Wave& other) {
    return other.state == Wave::State::kAtGridBarrier ? Wave::State::kRunning : other.state;
  });
  // Of its next few instructions, the first that reaches memory says most about what it waits for.
  const std::vector<Operation>& next = code_.block_at(wave->pc).operations;
  const auto telling = std::find_if(next.begin(), next.end() - 1, [](const Operation& operation) {
    return operation.instruction.waits.joined != 0;
  });
  return site_of(*wave, telling->instruction, std::nullopt);
}

Site Interpreter::site_of(const Wave& wave, const Instruction& instruction,
                          std::optional<uint32_t> lane) const {
  return {instruction.address, instruction.text, workgroup_.id,
          workgroup_.item(wave.number, lane.value_or(std::countr_zero(wave.exec()) % wave.size))};
}

}  // namespace aqlprof::sim::execute
