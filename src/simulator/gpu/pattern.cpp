#include "simulator/gpu/pattern.h"

#include <array>
#include <vector>

namespace aqlprof::sim::gpu {
namespace {

constexpr uint32_t kSlotsInUse = 8;  // every chip has at least these on each SIMD

// What every wave seems to execute.
constexpr std::array kProgram = {Instruction::kScalarLoad, Instruction::kScalarAlu,
                                 Instruction::kVectorAlu,  Instruction::kVectorLoad,
                                 Instruction::kVectorAlu,  Instruction::kVectorStore};

class PatternWaves final : public WaveSource {
 public:
  PatternWaves(const std::vector<Processor>& processors, uint64_t waves)
      : processors_(processors), left_(waves) {}

  uint64_t left() const override { return left_; }

  // Fills the engine with waves, and lets them run to their end.
  bool write(TokenStream& tokens, const TraceSettings& settings) override {
    std::vector<WaveSlot> waves;
    for (uint32_t turn = 0; turn < kSimds * kSlotsInUse; ++turn) {
      for (const Processor& processor : processors_) {
        if (waves.size() < left_) waves.push_back({processor, turn % kSimds, turn / kSimds});
      }
    }
    left_ -= waves.size();

    for (const WaveSlot& wave : waves) {
      if (settings.wave_tokens) tokens.wave_start(wave);
    }
    for (const WaveSlot& wave : waves) {
      if (!settings.details(wave.processor, wave.simd)) continue;
      for (const Instruction instruction : kProgram) {
        if (settings.wants(instruction)) tokens.instruction(wave, instruction);
      }
    }
    tokens.pause();
    for (const WaveSlot& wave : waves) {
      if (settings.wave_tokens) tokens.wave_end(wave);
    }
    return true;
  }

 private:
  const std::vector<Processor>& processors_;
  uint64_t left_;
};

}  // namespace

uint64_t Pattern::count(const Block& block, uint32_t event, const Place& place,
                        const Increment& before) const {
  if (const uint64_t factor = accumulation_factor(plan_.target(), block, event))
    return factor * before.amount;
  if (block.id == kSqBlock && event == kSqWaves) {
    return block.level == Level::kWgp ? plan_.waves_on_wgp(place, waves_)
                                      : plan_.waves_on_engine(place, waves_);
  }
  const uint32_t where =
      place.xcc << 16 | place.engine << 12 | place.array << 8 | (place.wgp * 4 + place.instance);
  return (uint64_t{block.id + 1} << 32 | event << 20 | where) + waves_;
}

std::unique_ptr<WaveSource> Pattern::trace(const Place& engine) {
  const uint64_t waves = plan_.waves_on_engine(engine, waves_);
  return waves == 0 ? nullptr : std::make_unique<PatternWaves>(plan_.processors(engine), waves);
}

uint64_t accumulation_factor(const Target& target, const Block& block, uint32_t event) {
  if (block.id != kSqBlock) return 0;
  // One kind samples every fourth cycle, and the other every cycle.
  if (event == kSqAccumPrev) return 2;
  return event == target.accum_prev_hires ? 8 : 0;
}

}  // namespace aqlprof::sim::gpu
