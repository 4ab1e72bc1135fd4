// Streamed counters, from made-up samples to the CSV file and the tracks.
#include <fmt/core.h>

#include <cstring>

#include "library/stream/descriptor.h"
#include "profiler/metrics/catalogue.h"
#include "profiler/results/fixture.h"
#include "profiler/results/results.h"

namespace aqlprof::test {
namespace {

class TrackPoints : public results::Sink {
 public:
  void add_sample(const results::TimedSample& sample) override {
    points.push_back(fmt::format("{} {} {}", sample.device.columns[sample.column].quantity.name, sample.time,
                                 sample.value));
  }
  std::optional<std::filesystem::path> finish(const results::Results&) override { return {}; }

  std::vector<std::string> points;
};

// One dispatch, from 5000 to 6000 ns, during which instance 3 of TCC streams its hits.
class StreamedSamples : public ReportTest {
 protected:
  using Counts = std::vector<std::pair<uint64_t, uint16_t>>;  // each with its timestamp

  static records::SpmSamples samples(uint32_t xcc, const Counts& counts, bool lost = false) {
    records::SpmSamples record{1, 1, xcc, lost};
    for (const auto& [timestamp, count] : counts) {
      char sample[64] = {};
      std::memcpy(sample, &timestamp, sizeof timestamp);
      std::memcpy(sample + sizeof timestamp, &count, sizeof count);
      record.bytes.append(sample, sizeof sample);
    }
    return record;
  }

  void record(const std::vector<records::SpmSamples>& parts) {
    save(make_run({}, 1, "gfx942"));
    const metrics::Catalogue catalogue(run_.agents.back().topology());
    records::SpmLayout layout{1, kGpuNode, catalogue.gpu().events(catalogue.resolve("TCC_HIT[3]").inputs[0]),
                              std::string(stream::kDescriptorBytes, 0)};
    stream::write_descriptor({.global_lines = 2,
                              .engines = 4,
                              .xccs = 8,
                              .events = 1,
                              .map = {stream::kGlobal | stream::kTimestampWords}},
                             layout.descriptor.data());
    RecordedProcess recorded = process(1, {});
    recorded.add_record(layout);
    for (const records::SpmSamples& part : parts) recorded.add_record(part);
    recorded.add({});
    results::merge({records_}, std::array<results::Sink*, 1>{&track_});
    written_ = write();
  }

  std::string csv() const { return file("_spm_counter_collection_trace.csv"); }

  TrackPoints track_;
  Written written_;
};

TEST_F(StreamedSamples, TracksAddUpTheXccsAndFillTheDispatch) {
  record({samples(0, {{100, 1}}), samples(1, {{101, 10}, {201, 20}, {401, 30}}),
          samples(0, {{200, 2}, {400, 3}})});
  EXPECT_THAT(track_.points, ElementsAre("TCC_HIT[3] (SPM) 5000 11", "TCC_HIT[3] (SPM) 5251 22",
                                         "TCC_HIT[3] (SPM) 5502 33", "TCC_HIT[3] (SPM) 6000 0"));
  EXPECT_THAT(csv(), testing::StartsWith("\"Guid\",\"Correlation_Id\","));
  EXPECT_THAT(csv(), HasSubstr("\"Counter_Name\",\"Counter_Value\",\"Timestamp\"\n"));
  EXPECT_THAT(csv(), HasSubstr(",32,\"TCC_HIT[XCC: 1, Instance: 3]\",20,201\n"));
  EXPECT_THAT(written_.terminal, Not(HasSubstr("aqlprof:")));
}

TEST_F(StreamedSamples, AClampedValueIsNoData) {
  record({samples(0, {{100, 0xFFFF}, {200, 7}}), samples(1, {{100, 5}, {200, 5}})});
  EXPECT_THAT(track_.points, ElementsAre(HasSubstr("5000 nan"), HasSubstr("5500 12"), HasSubstr("6000 0")));
  EXPECT_THAT(csv(), Not(HasSubstr("XCC: 0, Instance: 3]\",65535")));
  EXPECT_EQ(std::ranges::count(csv(), '\n'), 4);
  EXPECT_THAT(written_.terminal, HasSubstr("1 streamed value is left out"));
}

TEST_F(StreamedSamples, ALossLeavesNoTrack) {
  record({samples(0, {{100, 4}}), samples(1, {}, true)});
  EXPECT_THAT(track_.points, testing::IsEmpty());
  EXPECT_THAT(csv(), HasSubstr(",4,100\n"));
  EXPECT_THAT(written_.terminal, HasSubstr("streamed samples were lost in 1 dispatch"));
}

TEST_F(StreamedSamples, NoneIsSaid) {
  record({samples(0, {})});
  EXPECT_THAT(written_.terminal, HasSubstr("1 dispatch has no streamed sample"));
}

TEST_F(StreamedSamples, DamageIsNamed) {
  records::SpmSamples cut = samples(0, {{100, 4}, {200, 4}});
  cut.bytes.pop_back();
  record({cut});
  EXPECT_THAT(track_.points, testing::IsEmpty());
  EXPECT_THAT(written_.terminal, HasSubstr("has damaged samples"));
  EXPECT_TRUE(written_.totals.incomplete);
}

}  // namespace
}  // namespace aqlprof::test
