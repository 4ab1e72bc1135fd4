#include "simulator/model/wave_path.h"

#include <optional>
#include <utility>

namespace aqlprof::sim::model {
namespace {

std::optional<gpu::Instruction> token_of(const execute::Step& step) {
  using Role = execute::Traits::Role;
  using Unit = execute::Traits::Unit;
  using Token = gpu::Instruction;
  const execute::Traits& traits = step.instruction.traits;
  switch (traits.role) {
    case Role::kHint:
    case Role::kAluWait:
      return std::nullopt;
    case Role::kJump:
      return Token::kJump;
    case Role::kBarrier:
      return Token::kBarrier;
    case Role::kBarrierSignal:
      return Token::kBarrierSignal;
    case Role::kBarrierWait:
      return Token::kBarrierWait;
    case Role::kEnd:
      return Token::kEnd;
    default:
      break;
  }
  const bool reads = traits.returns_data;
  switch (traits.unit) {
    case Unit::kInternal:
      return Token::kImmediate;
    case Unit::kMessage:
      return Token::kMessage;
    case Unit::kBranch:
      return step.jumped ? Token::kBranchTaken : Token::kBranchNotTaken;
    case Unit::kSalu:
      return Token::kScalarAlu;
    case Unit::kSmem:
      return traits.role == Role::kStore ? Token::kScalarStore : Token::kScalarLoad;
    case Unit::kValu:
      return traits.operation == execute::Traits::Operation::kTranscendental ? Token::kTranscendental
                                                                             : Token::kVectorAlu;
    case Unit::kMatrix:
      return Token::kMatrix;
    case Unit::kLds:
    case Unit::kGds:
      return reads ? Token::kLdsLoad : Token::kLdsStore;
    case Unit::kBuffer:
      return reads ? Token::kVectorLoad : Token::kVectorStore;
    case Unit::kGeneric:
      return reads ? Token::kFlatLoad : Token::kFlatStore;
    default:
      return reads ? Token::kGlobalLoad : Token::kGlobalStore;
  }
}

}  // namespace

void WavePath::add(const execute::Step& step, uint64_t issue, const Operation* operation,
                   const WaveLog& log) {
  if (std::exchange(after_jump_, false)) issues_.back().target = step.instruction.address;
  too_long_ = issues_.size() >= kLongest;
  std::optional<gpu::Instruction> token = token_of(step);
  if (too_long_ || !token) return;
  after_jump_ = token == gpu::Instruction::kJump;

  // A wait is shown when it is over. A barrier is shown as the wave arrives, and on gfx9 again as it leaves.
  const auto operations = static_cast<uint32_t>(log.size());
  if (token == gpu::Instruction::kBarrier) {
    issues_.push_back({issue, 0, operations - 1, 0, Bottleneck::kOwnLatency, *token});
    if (hardware_.rdna) return;
    token = gpu::Instruction::kImmediate;
  }
  Issue& added = issues_.emplace_back(Issue{issue, 0, operations, 0, Bottleneck::kOwnLatency, *token});
  if (operation != nullptr) {
    added.unit = operation->lds_cycles != 0 ? Bottleneck::kLdsBanks : Bottleneck::kAddressUnit;
    added.cycles = operation->lds_cycles != 0 ? operation->lds_cycles : operation->address_cycles;
  } else if (step.instruction.traits.unit >= execute::Traits::Unit::kSalu) {
    added.unit = Bottleneck::kAlu;
    added.cycles = step.instruction.traits.turns;
  }
}

void WavePath::write(EngineTrace& trace, const gpu::WaveSlot& slot, const WaveLog& log, const Client& client,
                     uint64_t delay) const {
  // A busy unit stalls those who use it, and slow memory those who wait for it.
  const Bottleneck::Kind bottleneck = client.bottleneck.kind;
  const bool by_memory = bottleneck >= Bottleneck::kL2;
  const auto use = [&](const Issue& issue) -> uint64_t {
    return issue.unit == bottleneck ? issue.cycles : 0;
  };
  uint64_t whole = by_memory ? log.waited() : 0;
  for (const Issue& issue : issues_) whole += use(issue);
  const double stretch = whole == 0 || too_long_ ? 0 : 1.0 * delay / whole;

  uint64_t used = 0;
  uint64_t time = client.start;
  for (const Issue& issue : issues_) {
    const uint64_t waited = log.waited(issue.operations);
    const auto time_after = [&](uint64_t share) {
      return client.start + issue.time + waited + static_cast<uint64_t>(share * stretch);
    };
    const uint64_t ready = time_after(by_memory ? waited : used);
    used += use(issue);
    time = by_memory ? ready : time_after(used);
    if (ready + hardware_.step <= time) trace.stall(ready, slot, issue.instruction);
    trace.instruction(time, slot, issue.instruction, issue.target);
  }
  if (too_long_) trace.lose_after(time);
}

}  // namespace aqlprof::sim::model
