// Thread traces of executed kernels, as the decoder reads them.
#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "profiler/decode/paths.h"
#include "simulator/gpu/decoded.h"
#include "simulator/model/chips.h"
#include "simulator/model/layout.h"

namespace aqlprof::sim::model {
namespace {

// Counts the instructions of the first SIMD of the first processor, by the start of their names.
class FirstSimd final : public execute::Observer {
 public:
  FirstSimd(const gpu::Floorplan& plan, const execute::Launch& launch) : layout_(plan, launch) {}

  std::unique_ptr<execute::WorkgroupObserver> watch(const execute::Workgroup& workgroup) override {
    const Placement placement = layout_.place(workgroup.number);
    if (placement.seat.engine == 0) waves_on_engine += workgroup.waves;
    return placement.seat.index == 0 ? std::make_unique<Watcher>(*this, placement) : nullptr;
  }

  uint64_t count(std::initializer_list<std::string_view> starts) const {
    return std::ranges::count_if(texts_, [&](const std::string& text) {
      return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
    });
  }

  uint64_t waves_on_engine = 0;
  std::multiset<std::vector<uint32_t>> paths;  // each wave's addresses in the code object

 private:
  struct Watcher final : execute::WorkgroupObserver {
    Watcher(FirstSimd& owner, const Placement& placement) : owner(owner), placement(placement) {}

    void step(const execute::Step& step) override {
      if (owner.layout_.simd_of(placement, step.wave) != 0) return;
      texts.push_back(step.instruction.text);
      // It leaves no token.
      if (!texts.back().starts_with("s_delay_alu")) paths[step.wave].push_back(step.instruction.address);
    }
    void retire() override {
      owner.texts_.insert(owner.texts_.end(), texts.begin(), texts.end());
      for (const auto& [wave, path] : paths) owner.paths.insert(path);
    }

    FirstSimd& owner;
    Placement placement;
    std::vector<std::string> texts;
    std::map<uint32_t, std::vector<uint32_t>> paths;
  };

  Layout layout_;
  std::vector<std::string> texts_;
};

class Traced : public OnEachDesign {};

INSTANTIATE_TEST_SUITE_P(Designs, Traced, testing::ValuesIn(compiled_targets()), target_as_name);

TEST_P(Traced, HasTheWavesAndInstructionsThatRan) {
  using Class = decode::InstructionClass;
  constexpr uint32_t kItems = 256 * 400;
  execute::Launch work = launch("winding", kItems, {buffer(kItems)});
  work.scratch_bytes += 256;
  // Few fit at once, so that slots are used again.
  work.lds_bytes = chip.plan().silicon().capacities.lds_kib * 1024;
  FirstSimd ran(chip.plan(), work);
  const Trace trace = chip.trace(work, {}, {&ran});
  const gpu::Decoded found(GetParam(), trace.bytes);

  EXPECT_FALSE(trace.overflowed);
  EXPECT_EQ(found.damage, "");
  EXPECT_EQ(found.waves.size(), ran.waves_on_engine);
  EXPECT_EQ(found.summary.waves_without_start + found.summary.waves_without_end, 0U);
  EXPECT_GT(ran.count({"s_swappc"}), 0U);
  EXPECT_EQ(found.instructions(Class::kValu), ran.count({"v_"}));
  EXPECT_EQ(found.instructions(Class::kLds), ran.count({"ds_"}));
  EXPECT_EQ(found.instructions(Class::kSmem), ran.count({"s_load"}));
  EXPECT_EQ(found.instructions(Class::kBranch), ran.count({"s_branch", "s_cbranch", "s_swappc", "s_setpc"}));
  EXPECT_EQ(found.instructions(Class::kVmem) + found.instructions(Class::kFlat),
            ran.count({"global_", "buffer_", "scratch_"}));
}

struct DecodedPaths : decode::Listener, decode::PathListener {
  void executed(const decode::TracedWave& wave, std::span<const decode::Execution> runs) override {
    for (const decode::Execution& run : runs) open[wave.number].push_back(run.line->address);
  }
  void done(const decode::TracedWave& wave) override { paths.insert(std::exchange(open[wave.number], {})); }
  void lost(const decode::Loss& loss) override {
    ADD_FAILURE() << loss.cause
                  << (loss.line != nullptr ? " at " + loss.line->where() + ", " + loss.line->text : "");
  }

  std::map<size_t, std::vector<uint32_t>> open;
  std::multiset<std::vector<uint32_t>> paths;
};

TEST_P(Traced, DecodesToEachWavesOwnPath) {
  constexpr uint32_t kItems = 256 * 130;
  const decode::CodeFile file{std::filesystem::path(KERNEL_DIR) / (GetParam() + ".hsaco")};
  decode::Program program({&file, 1});
  for (const std::string_view kernel : {"winding", "spill", "banks"}) {
    execute::Launch work = launch(kernel, kernel == "winding" ? kItems : 256, {buffer(kItems), 1});
    work.scratch_bytes += 256;
    FirstSimd ran(chip.plan(), work);
    const Trace trace = chip.trace(work, {}, {&ran});

    DecodedPaths found;
    decode::PathListener* const listeners[] = {&found};
    decode::PathDecoder decoder(program, found, listeners, {});
    decoder.decoder().feed(trace.bytes);
    decoder.decoder().finish();
    EXPECT_FALSE(ran.paths.empty());
    EXPECT_TRUE(found.paths == ran.paths)
        << kernel << ": " << found.paths.size() << " waves of " << ran.paths.size();
  }
}

TEST_P(Traced, AgreesWithTheCountersOnHowLongWavesLive) {
  if (chip.definition("SQ_WAVE_CYCLES") == nullptr) GTEST_SKIP() << "it has no such counter";
  const execute::Launch work = launch("reread", 256, {buffer(4096), buffer(256), 4096, 2});
  const gpu::Decoded found(GetParam(), chip.trace(work).bytes);
  const double cycles = chip.profile(work, {"SQ_WAVE_CYCLES"})["SQ_WAVE_CYCLES"] * (rdna() ? 1 : 4);
  EXPECT_NEAR(found.summary.wave_cycles, cycles, 4 * found.waves.size());
}

TEST_P(Traced, ReportsAFullBuffer) {
  constexpr uint32_t kBufferBytes = 384 << 10;
  const Trace trace = chip.trace(launch("singles", 64, {buffer(64), 1 << 17, 64}, 64),
                                 {{HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_ATT_BUFFER_SIZE, {kBufferBytes}}});
  EXPECT_TRUE(trace.overflowed);
  EXPECT_GT(gpu::Decoded(GetParam(), trace.bytes).instructions(decode::InstructionClass::kValu), 10'000U);
}

// The sums of gfx9's counter samples, by bank and counter.
std::array<uint64_t, 16> sampled_totals(const std::vector<uint8_t>& bytes) {
  constexpr std::array<size_t, 16> kTokenBytes = {2, 8, 8, 4, 2, 6, 2, 2, 2, 2, 2, 8, 6, 4, 8, 6};
  constexpr uint32_t kPrefixBytes = 8, kSampleToken = 14;
  std::array<uint64_t, 16> totals{};
  for (size_t at = kPrefixBytes; at < bytes.size(); at += kTokenBytes[bytes[at] % 16]) {
    if (bytes[at] % 16 != kSampleToken) continue;
    uint64_t token = 0;
    std::memcpy(&token, &bytes[at], sizeof token);
    for (size_t counter = 0; counter < 4; ++counter)
      totals[(token >> 10 & 3) * 4 + counter] += token >> (12 + 13 * counter) & 0x1FFF;
  }
  return totals;
}

TEST_P(Traced, HasCounterSamplesThatAddUpToTheEnginesCounts) {
  if (rdna()) GTEST_SKIP() << "only gfx9 samples counters into a trace";
  constexpr uint32_t kAllSimds = 0xF000'0000, kWaves = 4, kItems = 14, kValu = 26;
  const execute::Launch work = launch("singles", 256 * 64, {buffer(256 * 64), 256, 64});
  std::vector<aqlprofile_att_parameter_t> parameters = {
      {HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_PERFCOUNTER_CTRL, {2}}};
  for (const uint32_t event : {kWaves, kValu, kWaves, kWaves, kItems}) {
    parameters.push_back({HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_PERFCOUNTER_NAME, {kAllSimds | event}});
  }
  const auto totals = sampled_totals(chip.trace(work, parameters).bytes);
  Profile profile = chip.profile(work, {"SQ_WAVES", "SQ_INSTS_VALU"});
  EXPECT_GT(totals[0], 0U);
  EXPECT_EQ(totals[0], profile.quantities["SQ_WAVES"].values[0]);
  EXPECT_EQ(totals[1], profile.quantities["SQ_INSTS_VALU"].values[0]);
  EXPECT_EQ(totals[4], 64 * totals[0]);
  EXPECT_EQ(sampled_totals(chip.trace(work).bytes)[0], 0U);
}

}  // namespace
}  // namespace aqlprof::sim::model
