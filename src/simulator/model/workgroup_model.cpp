#include "simulator/model/workgroup_model.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "simulator/execute/lanes.h"
#include "simulator/model/instruction_counts.h"

namespace aqlprof::sim::model {
namespace {

// A workgroup with more operations and requests than this is played as it runs, against caches of its own.
constexpr size_t kLongestLog = 1 << 18;
constexpr uint32_t kInstructionLine = 64;

Stat wait_for(Bottleneck::Kind bottleneck) {
  constexpr std::array kWaits = {kWaitAlu, kWaitAlu, kWaitLds, kWaitVmem, kWaitMemory, kWaitMemory};
  return kWaits[bottleneck];
}

}  // namespace

WorkgroupModel::Wave::Wave(const Layout& layout, uint32_t cu, uint64_t scratch, bool traced)
    : cu(cu),
      clock(layout.hardware()),
      accesses(layout.hardware(), layout.wave_size(), scratch),
      log(layout.hardware(), traced ? WavePath::kLongest : 0),
      path(traced ? std::make_unique<WavePath>(layout.hardware()) : nullptr) {}

WorkgroupModel::WorkgroupModel(SharedUnits& shared, const execute::Workgroup& workgroup)
    : shared_(shared),
      hardware_(shared.layout.hardware()),
      placement_(shared.layout.place(workgroup.number)),
      wave_size_(workgroup.wave_size),
      stays_(workgroup.waves),
      counts_(hardware_.cus_per_processor) {
  const Layout& layout = shared.layout;
  const Seat& seat = placement_.seat;
  for (EngineTrace& trace : shared.traces) {
    if (trace.engine() == gpu::Place{seat.place.xcc, seat.place.engine}) trace_ = &trace;
  }
  waves_.reserve(workgroup.waves);
  for (uint32_t number = 0; number < workgroup.waves; ++number) {
    const uint32_t simd = stays_[number].simd = layout.simd_of(placement_, number);
    const bool traced = trace_ != nullptr && trace_->settings().details(seat.processor(), simd) &&
                        trace_->settings().wants_instructions();
    waves_.emplace_back(layout, layout.cu_of(simd), layout.scratch_of(placement_, number), traced);
    count_wave(workgroup, number, counts_[layout.cu_of(simd)]);
  }
}

// The code is taken to be in the cache already, so only a line that another has pushed out can miss. The
// first wave fetches it for the others.
void WorkgroupModel::count_fetches(const execute::Step& step, Wave& wave, Counts& counts) {
  const uint64_t last_byte = step.instruction.address + step.instruction.size - 1;
  const uint64_t fetch = last_byte >> std::countr_zero(hardware_.fetch_bytes);
  if (std::exchange(wave.fetched, step.jumped ? 0 : fetch) == fetch) return;
  ++counts[kFetches];
  if (step.wave != 0) return;
  // Counted from the kernel's start, so that it does not matter where that was loaded.
  const uint64_t offset = last_byte - shared_.layout.entry();
  if (instruction_tags_.empty()) {
    if (offset < hardware_.instruction_cache_kib * 1024) return;
    instruction_tags_.resize(hardware_.instruction_cache_kib * 1024 / kInstructionLine);
  }
  const uint32_t line = offset / kInstructionLine | 1U << 31;
  const uint32_t before = std::exchange(instruction_tags_[line & (instruction_tags_.size() - 1)], line);
  counts[kFetchMisses] += before != 0 && before != line ? 1 : 0;
}

AQLPROF_VECTORISED void WorkgroupModel::step(const execute::Step& step) {
  const execute::Traits& traits = step.instruction.traits;
  Wave& wave = waves_[step.wave];
  Counts& counts = counts_[wave.cu];
  const uint32_t halves =
      hardware_.rdna && wave_size_ == 64 && step.exec >> 32 != 0 && step.exec << 32 != 0 ? 2 : 1;
  count_instruction(step, halves, counts);
  count_fetches(step, wave, counts);
  const uint64_t issue = wave.clock.issue(step, halves, counts);
  if (traits.is_memory() || step.instruction.waits.is_wait ||
      traits.role >= execute::Traits::Role::kBarrierWait) {
    log(step, issue, wave, counts);
  } else if (wave.path) {
    wave.path->add(step, issue, nullptr, wave.log);
  }
}

void WorkgroupModel::log(const execute::Step& step, uint64_t issue, Wave& wave, Counts& counts) {
  const execute::Instruction& instruction = step.instruction;
  Operation& operation = wave.log.add();
  if (instruction.traits.is_memory()) {
    wave.accesses.count(step, operation, wave.log.requests(), counts);
  } else if (instruction.waits.is_wait) {
    operation.left = instruction.waits.left;
  } else {
    const bool ends = instruction.traits.role == execute::Traits::Role::kEnd;
    operation.kind = ends ? Operation::Kind::kEnd : Operation::Kind::kBarrier;
  }
  operation.issue = issue;
  if (wave.path) wave.path->add(step, issue, &operation, wave.log);
  unplayed_ += 1 + operation.requests;
  if (unplayed_ > kLongestLog) play_alone();
}

bool WorkgroupModel::pass_barrier() {
  uint64_t last = 0;
  bool any = false;
  for (const Wave& wave : waves_) {
    if (wave.log.state() == WaveLog::State::kRunning) return false;
    any |= wave.log.state() == WaveLog::State::kAtBarrier;
    last = std::max(last, wave.log.now());
  }
  for (Wave& wave : waves_) {
    if (wave.log.state() == WaveLog::State::kAtBarrier)
      wave.log.leave_barrier(last + kBarrierLatency, counts_[wave.cu]);
  }
  return any;
}

void WorkgroupModel::play(Stage& stage, Client& client) {
  stage.queues.resize(waves_.size());
  for (bool moved = true; moved;) {
    moved = pass_barrier();
    for (size_t number = 0; number < waves_.size(); ++number) {
      Wave& wave = waves_[number];
      moved |= wave.log.play(stage.memory, stage.queues[number], client, wave.cu, counts_[wave.cu]);
    }
  }
}

void WorkgroupModel::play_alone() {
  if (!own_stage_) own_stage_ = std::make_unique<Stage>(shared_.layout, shared_.surroundings);
  Client alone{placement_.seat, 0};
  play(*own_stage_, alone);
  for (Wave& wave : waves_) wave.log.forget_played();
  unplayed_ = 0;
}

void WorkgroupModel::count_time(const Client& client, uint64_t delay) {
  for (size_t number = 0; number < waves_.size(); ++number) {
    const uint64_t life = waves_[number].log.now() + hardware_.step + delay;
    stays_[number].end = client.start + life;
    counts_[waves_[number].cu][kWaveCycles] += life;
  }
  for (Counts& counts : counts_) {
    if (counts[kWaves] == 0) continue;
    add_up(counts, wave_size_);
    const uint64_t delays = counts[kWaves] * delay;
    if (client.bottleneck.kind >= Bottleneck::kL2) {
      const double stretch = 1.0 * counts[kWaveCycles] / (counts[kWaveCycles] - delays);
      for (const Stat latency :
           {kVmemLatency, kVmemReadLatency, kL1ReadLatency, kL1WriteLatency, kL1Pending}) {
        counts[latency] *= stretch;
      }
    }
    counts[wait_for(client.bottleneck.kind)] += delays;
    counts[kWaitIssue] = counts[kWaitAlu] + counts[kWaitLds] + counts[kWaitVmem];
    counts[kWaitAny] = counts[kWaveCycles] - counts[kWaitIssue] - counts[kActiveSteps] * hardware_.step;
    counts[kFetchLatency] = counts[kFetches] * kFetchHitLatency + counts[kFetchMisses] * hardware_.l2_latency;
  }
}

void WorkgroupModel::trace(const Client& client, uint64_t delay) {
  if (!trace_->advance_to(client.start)) return;
  const gpu::Processor processor = client.seat.processor();
  for (size_t number = 0; number < waves_.size(); ++number) {
    const Wave& wave = waves_[number];
    const gpu::WaveSlot slot{processor, stays_[number].simd, stays_[number].slot};
    trace_->wave(client.start, stays_[number].end, slot);
    if (wave.path) wave.path->write(*trace_, slot, wave.log, client, delay);
  }
  trace_->count(client.start, std::ranges::max(stays_, {}, &Stay::end).end, processor, counts_[0]);
}

void WorkgroupModel::retire() {
  const uint32_t xcc = placement_.seat.place.xcc;
  Client client{placement_.seat, shared_.processors.admit(placement_.seat, stays_)};
  if (own_stage_) {
    play_alone();
    shared_.stage.memory.l2(xcc).absorb(own_stage_->memory.l2(xcc), client);
  } else {
    for (WaveQueues& queues : shared_.stage.queues) {
      for (Outstanding& queue : queues) queue.count = 0;
    }
    play(shared_.stage, client);
  }

  uint64_t own_end = 0;
  for (size_t number = 0; number < waves_.size(); ++number) {
    stays_[number].load = waves_[number].clock.load();
    own_end = std::max(own_end, client.start + waves_[number].log.now() + hardware_.step);
  }
  shared_.processors.share(client, stays_, counts_);
  if (client.bottleneck.time <= own_end) client.bottleneck = {Bottleneck::kOwnLatency, own_end};
  if (client.bottleneck.kind >= Bottleneck::kL2)
    shared_.stage.memory.l2(xcc).held_up(client.bottleneck, own_end);

  const uint64_t delay = client.bottleneck.time - own_end;
  count_time(client, delay);
  shared_.processors.release(client, own_end, stays_, counts_);
  if (trace_ != nullptr) trace(client, delay);
}

}  // namespace aqlprof::sim::model
