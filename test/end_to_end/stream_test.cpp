// Streaming counters, from the library's packets through the GPU and the driver to the decoder.
#include <gmock/gmock.h>

#include <array>
#include <utility>

#include "end_to_end/v2_counters.h"
#include "simulator/machine/variables.h"

namespace aqlprof::test {
namespace {

using hsa_app::ProfileMemory;
using hsa_app::require;

class WaveStream {
 public:
  WaveStream(Rig& rig, uint64_t buffer_bytes, uint64_t interval) : rig_(rig) {
    const aqlprofile_pmc_event_t event{0, kSqWaves, {}, HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ};
    aqlprofile_spm_parameter_t parameters[] = {{AQLPROFILE_SPM_PARAMETER_TYPE_BUFFER_SIZE, buffer_bytes},
                                               {AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL, interval}};
    aqlprofile_spm_create_packets(
        &handle_, &descriptor_, &packets_,
        {register_gpu(rig), rig.gpu.agent(), &event, 1, parameters, 2, 0, ProfileMemory::allocate,
         ProfileMemory::release, ProfileMemory::copy, &rig.memory},
        0);
  }
  ~WaveStream() { aqlprofile_spm_delete_packets(handle_); }
  WaveStream(const WaveStream&) = delete;

  // False where the GPU, the runtime or the driver cannot stream.
  bool start() {
    waves = 0;
    const auto receive = [](size_t xcc, void* data, size_t size, int flags, void* self) {
      auto& stream = *static_cast<WaveStream*>(self);
      stream.lost_data |= flags != 0;
      stream.xcc_ = xcc;
      EXPECT_EQ(aqlprofile_spm_decode_stream_v1(stream.descriptor_, add, data, size, self),
                HSA_STATUS_SUCCESS);
    };
    return aqlprofile_spm_start(handle_, receive, this) == HSA_STATUS_SUCCESS;
  }

  void run(uint32_t launched) const {
    rig_.queue.submit(packets_.start_packet);
    rig_.queue.run(rig_.launch(launched));
    rig_.queue.run(packets_.stop_packet);
    require(aqlprofile_spm_stop(handle_));
  }

  uint64_t waves = 0;
  bool lost_data = false, in_order = true;

 private:
  static void add(uint64_t timestamp, uint64_t value, uint64_t /*event*/, int /*place*/, void* self) {
    auto& stream = *static_cast<WaveStream*>(self);
    stream.waves += value;
    stream.in_order &= std::exchange(stream.last_timestamps_.at(stream.xcc_), timestamp) <= timestamp;
  }

  Rig& rig_;
  aqlprofile_handle_t handle_{};
  aqlprofile_spm_buffer_desc_t descriptor_{};
  aqlprofile_spm_aql_packets_t packets_{};
  size_t xcc_ = 0;
  std::array<uint64_t, 8> last_timestamps_{};
};

struct Streams : OnEveryGpu {
  void SetUp() override {
    Rig& rig = rigs.front();
    if (WaveStream(rig, 1 << 20, 8192).start()) return;
    // Every ROCR that knows these simulated chips can stream.
    ASSERT_FALSE(sim::on_simulator() && (rig.target() == "gfx942" || rig.target() == "gfx1201"));
    GTEST_SKIP() << "this GPU cannot stream counters here";
  }
};

TEST_F(Streams, WavesAddUpToEachLaunch) {
  WaveStream stream(rigs.front(), 8 << 20, 4096);
  for (const uint32_t launched : {4, 100'000, 1000}) {
    ASSERT_TRUE(stream.start());
    stream.run(launched);
    EXPECT_EQ(stream.waves, launched);
  }
  EXPECT_TRUE(stream.in_order);
  EXPECT_FALSE(stream.lost_data);
}

TEST_F(Streams, AGpuHasOneAtATimeAndDeletingItFreesTheGpu) {
  WaveStream second(rigs.front(), 1 << 20, 8192);
  {
    WaveStream first(rigs.front(), 1 << 20, 8192);
    ASSERT_TRUE(first.start());
    EXPECT_FALSE(second.start());
  }
  ASSERT_TRUE(second.start());
  second.run(64);
  EXPECT_EQ(second.waves, 64U);
}

TEST_F(Streams, ASmallBufferAtAShortIntervalLosesSamplesAndSaysSo) {
  constexpr uint32_t kLaunched = 1 << 20;
  WaveStream stream(rigs.front(), rigs.front().xccs() << 15, 32);
  ASSERT_TRUE(stream.start());
  stream.run(kLaunched);
  EXPECT_TRUE(stream.lost_data);
  EXPECT_LT(stream.waves, kLaunched);
}

}  // namespace
}  // namespace aqlprof::test
