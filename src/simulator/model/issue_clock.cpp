#include "simulator/model/issue_clock.h"

#include <algorithm>
#include <bit>

namespace aqlprof::sim::model {
namespace {

// On RDNA, a result is forwarded within its ALU well before other units can see it.
constexpr uint32_t kVectorForwarding = 5;
constexpr uint32_t kTranscendentalForwarding = 10;
constexpr uint32_t kVectorPipeline = 17;
constexpr uint32_t kScalarForwarding = 2;
constexpr uint32_t kScalarPipeline = 9;

}  // namespace

uint64_t IssueClock::issue_vector(const execute::Step& step, uint32_t halves, Counts& counts) {
  const execute::Instruction& instruction = step.instruction;
  const execute::Traits& traits = instruction.traits;
  const bool is_matrix = traits.unit == execute::Traits::Unit::kMatrix;
  const bool is_transcendental = traits.operation == execute::Traits::Operation::kTranscendental;
  const bool at_side = hardware_.rdna ? is_transcendental : is_matrix;
  const uint32_t turns = traits.turns * (is_matrix ? 1 : halves);
  const uint32_t own_turns = at_side ? halves : turns;

  uint64_t now = std::max(next_, at_side ? side_free_ : 0);
  if (hardware_.rdna) {
    for (const auto [first, count] : instruction.reads) {
      if (first < isa::kFirstVector) continue;
      for (uint32_t at = first; at < first + count; ++at) now = std::max(now, vectors_.ready(at));
    }
    vectors_written_ = now + turns - 1 + kVectorPipeline;
    const uint64_t forwarded =
        now + (at_side ? kTranscendentalForwarding : turns - halves + kVectorForwarding);
    for (const auto [first, count] : instruction.writes) {
      if (first < isa::kFirstVector) {
        scalars_.write(first, masks_written_ = vectors_written_);
      } else {
        for (uint32_t at = first; at < first + count; ++at) vectors_.write(at, forwarded);
      }
    }
    if (traits.sets_exec) scalars_.write(isa::kExec, masks_written_ = vectors_written_);
  }
  if (at_side) {
    side_free_ = now + turns * hardware_.step;
    load_.side += turns * hardware_.step;
  }
  if (is_matrix) counts[kMatrixCycles] += turns * hardware_.step;
  load_.vector += own_turns * hardware_.step;
  counts[kWaitAlu] += now - next_;
  counts[kActiveSteps] += own_turns;
  counts[kValuSteps] += own_turns;
  counts[kValuLaneSteps] += own_turns * std::popcount(step.exec);
  next_ = now + own_turns * hardware_.step;
  return now;
}

// Of any but a vector instruction, on RDNA.
uint64_t IssueClock::operands_ready(const execute::Instruction& instruction) const {
  using enum execute::Traits::Unit;
  const execute::Traits& traits = instruction.traits;
  switch (traits.unit) {
    case kSalu: {
      uint64_t ready = 0;
      for (const execute::Registers read : instruction.reads) {
        ready = std::max(ready, scalars_.ready(read.first));
      }
      return ready;
    }
    case kBranch:
      return std::max(scalars_written_,
                      traits.condition != isa::kNull ? scalars_.ready(traits.condition) : 0);
    case kSmem:
      return scalars_written_;
    case kInternal:
      return traits.role == execute::Traits::Role::kAluWait ? std::max(scalars_written_, masks_written_) : 0;
    case kMessage:
      return 0;
    default:
      return vectors_written_;
  }
}

uint64_t IssueClock::issue(const execute::Step& step, uint32_t halves, Counts& counts) {
  using Unit = execute::Traits::Unit;
  const execute::Instruction& instruction = step.instruction;
  const execute::Traits& traits = instruction.traits;
  if (traits.unit == Unit::kValu || traits.unit == Unit::kMatrix) return issue_vector(step, halves, counts);

  const uint64_t now = hardware_.rdna ? std::max(next_, operands_ready(instruction)) : next_;
  counts[kWaitAlu] += now - next_;
  next_ = now + traits.turns * hardware_.step;
  if (step.jumped) {
    next_ = now + hardware_.jump_cycles;
  } else if (traits.unit == Unit::kBranch) {
    next_ = now + hardware_.branch_cycles;
  }
  if (traits.unit == Unit::kSalu || traits.unit == Unit::kSmem) load_.scalar += hardware_.step;
  if (!hardware_.rdna) return now;

  if (traits.unit == Unit::kSalu) {
    scalars_written_ = now + kScalarPipeline;
    for (const execute::Registers written : instruction.writes) {
      scalars_.write(written.first, now + kScalarForwarding);
    }
  }
  // A wait for memory outlasts the pipeline.
  const auto& left = instruction.waits.left;
  if (left[execute::Waits::kLoads] == 0 || left[execute::Waits::kScalar] == 0) vectors_written_ = 0;
  return now;
}

}  // namespace aqlprof::sim::model
