#include "simulator/model/processors.h"

#include <algorithm>
#include <utility>

namespace aqlprof::sim::model {
namespace {

constexpr uint64_t kTaken = UINT64_MAX;

}  // namespace

Processors::Processor::Processor(const Layout& layout)
    : workgroups(layout.workgroups_per_seat()), cus(layout.hardware().cus_per_processor) {
  for (Simd& simd : simds) simd.slots.resize(layout.waves_per_simd());
}

uint64_t Processors::admit(const Seat& seat, std::span<Stay> waves) {
  Processor& processor = processors_.get(seat.index, layout_);
  Launcher& launcher = launchers_[seat.engine];
  uint64_t start =
      std::max(launcher.free, std::exchange(*std::ranges::min_element(processor.workgroups), kTaken));
  for (Stay& wave : waves) {
    std::vector<uint64_t>& slots = processor.simds[wave.simd].slots;
    wave.slot = std::ranges::min_element(slots) - slots.begin();
    start = std::max(start, std::exchange(slots[wave.slot], kTaken));
  }
  launcher.stalled += start - launcher.free;
  launcher.free = start + waves.size() * layout_.hardware().launch_cycles;
  return start;
}

void Processors::share(Client& client, std::span<const Stay> waves, std::span<const Counts> counts) {
  Processor& processor = *processors_.find(client.seat.index);
  const auto use = [&](Bottleneck::Kind kind, Pipe& pipe, uint64_t cycles) {
    if (cycles != 0) client.bottleneck.note(kind, pipe.add(client.start, cycles * Pipe::kParts));
  };
  for (const Stay& wave : waves) {
    Simd& simd = processor.simds[wave.simd];
    use(Bottleneck::kAlu, simd.vector, wave.load.vector);
    use(Bottleneck::kAlu, simd.side, wave.load.side);
    use(Bottleneck::kAlu, simd.scalar, wave.load.scalar);
  }
  for (size_t cu = 0; cu < counts.size(); ++cu) {
    use(Bottleneck::kLdsBanks, processor.cus[cu].lds, counts[cu][kLdsCycles]);
    use(Bottleneck::kAddressUnit, processor.cus[cu].address_unit,
        counts[cu][kFlatCycles] + counts[cu][kBufferCycles]);
  }
}

void Processors::release(const Client& client, uint64_t own_end, std::span<const Stay> waves,
                         std::span<const Counts> counts) {
  Processor& processor = *processors_.find(client.seat.index);
  uint64_t end = 0;
  for (const Stay& wave : waves) {
    processor.simds[wave.simd].slots[wave.slot] = wave.end;
    end = std::max(end, wave.end);
  }
  *std::ranges::find(processor.workgroups, kTaken) = end;
  end_ = std::max(end_, end);
  for (size_t number = 0; number < counts.size(); ++number) {
    if (counts[number][kWaves] == 0) continue;
    Cu& cu = processor.cus[number];
    cu.counts += counts[number];
    cu.busy.add(client.start, end);
    if (client.bottleneck.kind >= Bottleneck::kL2) cu.held_up.add(own_end, end);
  }
}

void Processors::finish(Cu& cu) {
  Counts& counts = cu.counts;
  const uint64_t busy = counts[kBusy] = cu.busy.cycles();
  const uint64_t addressing = cu.address_unit.cycles();
  // Only the requests that leave the L1 can back up into it.
  const uint64_t held_up =
      std::min({cu.held_up.cycles(), busy - std::min(busy, addressing), counts[kVmemLatency]});
  counts[kL1HeldUp] = held_up;
  counts[kL1WritesHeldUp] = 1.0 * held_up * counts[kL1Writes] / std::max<uint64_t>(counts[kL1Misses], 1);
  counts[kAddressBusy] = std::min(busy, addressing + held_up);
  counts[kL1Busy] = std::min(busy, counts[kVmemLatency]);
  counts[kL1Pending] = std::min(counts[kL1Busy] - std::min(counts[kL1Busy], addressing), counts[kL1Pending]);
}

uint64_t Processors::finish() {
  // Hardware counts the full SIMDs or CUs in each cycle in which it cannot launch.
  const Stat limit = layout_.limit();
  const uint32_t full =
      limit == kOutOfSlots || limit == kOutOfVgprs ? gpu::kSimds : layout_.hardware().cus_per_processor;
  for (const Seat& seat : layout_.seats()) {
    Processor* processor = processors_.find(seat.index);
    if (processor == nullptr) continue;
    for (Cu& cu : processor->cus) finish(cu);
    Counts& counts = processor->cus[0].counts;
    counts[kLaunchStall] = launchers_[seat.engine].stalled;
    counts[limit] = counts[kLaunchStall] * full;
  }
  return end_;
}

const Counts* Processors::counts(const Seat& seat, uint32_t cu) const {
  const Processor* processor = processors_.find(seat.index);
  return processor != nullptr ? &processor->cus[cu].counts : nullptr;
}

}  // namespace aqlprof::sim::model
