#include <cstring>
#include <numeric>

#include "library/api/harness.h"
#include "library/hw/message.h"

namespace aqlprof::test {
namespace {

using Words = std::vector<uint16_t>;

// A descriptor as AMD's library writes it: the counts, then the map.
struct Page {
  Page(std::vector<uint32_t> head, const Words& map) : bytes(4096) {
    std::memcpy(bytes.data(), head.data(), 4 * head.size());
    if (!map.empty()) std::memcpy(&bytes[4 * head.size()], map.data(), 2 * map.size());
  }
  aqlprofile_spm_buffer_desc_t descriptor() { return {bytes.data(), bytes.size()}; }

  std::vector<std::byte> bytes;
};

// Each word holds its own position.
Words numbered(size_t lines) {
  Words words(16 * lines);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

// "event@engine.array.wgp=value" for each value, and then any error.
Lines decode(aqlprofile_spm_buffer_desc_t descriptor, Words data) {
  Lines values;
  const auto keep = [](uint64_t timestamp, uint64_t value, uint64_t index, int place, void* to) {
    int at[3];
    EXPECT_EQ(aqlprofile_spm_decode_shader_engine(place, &at[0], &at[1], &at[2]), kOk);
    EXPECT_EQ(timestamp, 0x0003'0002'0001'0000U);
    static_cast<Lines*>(to)->push_back(
        text(index, "@", at[0], ".", at[1], ".", at[2], "=", value == UINT64_MAX ? "clamped" : hex(value)));
  };
  if (aqlprofile_spm_decode_stream_v1(descriptor, keep, data.data(), 2 * data.size(), &values) != kOk)
    values.push_back(last_error());
  return values;
}

std::vector<uint64_t> answers(aqlprofile_spm_buffer_desc_t descriptor) {
  std::vector<uint64_t> all;
  for (const auto question :
       {AQLPROFILE_SPM_DECODE_QUERY_SEG_SIZE, AQLPROFILE_SPM_DECODE_QUERY_NUM_XCC,
        AQLPROFILE_SPM_DECODE_QUERY_EVENT_COUNT, AQLPROFILE_SPM_DECODE_QUERY_COUNTER_MAP_BYTE_OFFSET}) {
    EXPECT_EQ(aqlprofile_spm_decode_query(descriptor, question, &all.emplace_back()), kOk);
  }
  EXPECT_EQ(aqlprofile_spm_decode_query(descriptor, AQLPROFILE_SPM_DECODE_QUERY_LAST, all.data()), kInvalid);
  return all;
}

TEST(StreamDecoder, ReadsTheEarlierDescriptor) {
  Page page({1, 2, 2, 2, 0, 8, 2, 0}, {0x0000, 0x8010});
  EXPECT_THAT(answers(page.descriptor()), ElementsAre(192, 8, 2, 32));
  EXPECT_THAT(decode(page.descriptor(), numbered(6)),
              ElementsAre("0@0.0.0=0x20", "0@1.0.0=0x40", "1@-1.-1.-1=0x10"));
  // These maps lie where the later layout has its count of events.
  EXPECT_THAT(answers(Page({1, 2, 2, 4, 0, 8, 2, 0}, {1, 0}).descriptor()), ElementsAre(320, 8, 2, 32));
  EXPECT_THAT(answers(Page({1, 2, 2, 4, 0, 8, 1, 0}, {0}).descriptor()), ElementsAre(320, 8, 1, 32));
}

TEST(StreamDecoder, ReadsTheLaterDescriptorWithItsArraysAndWgps) {
  Page page({1, 2, 2, 1, 2, 2, 1, 0xDEAD, 3, 0}, {0x6001, 0x9004, 0x5000, 0x6002, 0x6003, 0x6004, 0x5005});
  EXPECT_THAT(answers(page.descriptor()), ElementsAre(128, 1, 3, 40));
  EXPECT_THAT(decode(page.descriptor(), numbered(4)),
              ElementsAre("0@0.0.0=0x21", "0@0.0.1=0x22", "0@0.1.0=0x23", "0@0.1.1=0x24",
                          "1@-1.-1.-1=0x140004", "2@0.0.0=0x300020", "2@0.1.0=0x350025"));
}

TEST(StreamDecoder, TellsTheLaterDescriptorOfGfx9FromTheEarlier) {
  EXPECT_THAT(answers(Page({1, 2, 2, 4, 0, 5, 1, 0, 1, 0}, {0}).descriptor()), ElementsAre(320, 1, 1, 40));
  for (const uint32_t xccs : {1, 2, 8}) {
    EXPECT_THAT(answers(Page({1, 2, 2, 4, 0, 5, xccs, 0, 1, 0}, {0x1000}).descriptor()),
                testing::Contains(40))
        << xccs;
    const Streamed ours(Gpu("gfx942", {xccs, 4 * xccs, 1, 38 * xccs}), {event(hw::kSpi, 0, 48)});
    EXPECT_THAT(answers(ours.descriptor), ElementsAre(320, xccs, 1, 40));
  }
}

TEST(StreamDecoder, AClampedValueIsNotACount) {
  Page page({1, 2, 0, 1, 0, 0, 1, 0, 3, 0}, {0x9004, 0x9005, 0x8006});
  Words sample = numbered(2);
  sample[4] = sample[20] = sample[5] = sample[6] = 0xFFFF;
  EXPECT_THAT(decode(page.descriptor(), sample),
              ElementsAre("0@-1.-1.-1=clamped", "1@-1.-1.-1=0x15ffff", "2@-1.-1.-1=clamped"));
}

TEST(StreamDecoder, APartOfASampleIsAnErrorAfterTheWholeOnes) {
  Page page({1, 2, 0, 1, 0, 0, 1, 0, 1, 0}, {0x8004});
  EXPECT_THAT(decode(page.descriptor(), numbered(3)),
              ElementsAre("0@-1.-1.-1=0x4", "the stream ends with 32 bytes of a sample of 64"));
  EXPECT_THAT(decode(page.descriptor(), {}), IsEmpty());
}

TEST(StreamDecoder, FillsAnArrayWithEachTimestampAndItsValues) {
  Page page({1, 2, 0, 1, 0, 0, 1, 0, 2, 0}, {0x9004, 0x8006});
  Words data = numbered(5);
  data[38] = 0xFFFF;
  const auto get = [&](size_t bytes, uint64_t* values, uint64_t& count) {
    return aqlprofile_spm_get_values(page.descriptor(), data.data(), bytes, values, &count);
  };
  uint64_t count = 0;
  ASSERT_EQ(get(128, nullptr, count), kOk);
  std::vector<uint64_t> values(count--);
  EXPECT_EQ(get(128, values.data(), count), kOutOfResources);
  EXPECT_THAT(values, testing::Each(0));
  EXPECT_EQ(get(128, values.data(), count), kOk);
  EXPECT_THAT(values,
              ElementsAre(0x3'0002'0001'0000, 0x14'0004, 6, 0x23'0022'0021'0020, 0x34'0024, UINT64_MAX));
  EXPECT_EQ(get(160, values.data(), count), kInvalid);
  EXPECT_EQ(last_error(), "the stream ends with 32 bytes of a sample of 64");
}

TEST(StreamDecoder, ADescriptorThatPointsOutsideASampleIsRefused) {
  EXPECT_THAT(decode(Page({2, 2, 0, 1, 0, 0, 1, 0, 1, 0}, {0x8004}).descriptor(), numbered(2)),
              ElementsAre(HasSubstr("version 2")));
  for (Page page :
       {Page({1, 2, 0, 1, 0, 0, 1, 0, 1, 0}, {0x8020}), Page({1, 2, 0, 1, 0, 0, 1, 0, 1, 0}, {0x9010}),
        Page({1, 2, 0, 1, 0, 0, 1, 0, 1, 0}, {0x0004}), Page({1, 2, 2, 1, 2, 0, 1, 0, 1, 0}, {0x6000}),
        Page({1, 2, 2, 1, 200, 200, 1, 0, 1, 0}, {0x6000}), Page({1, 0, 0, 0, 0, 0, 1, 0, 1, 0}, {}),
        Page({1, 2, 2, 1, 0, 0, 1, 0, 5000, 0}, {})}) {
    EXPECT_THAT(decode(page.descriptor(), numbered(2)), ElementsAre(HasSubstr("damaged")));
  }
  Page whole({1, 2, 0, 1, 0, 0, 1, 0, 1, 0}, {0x8004});
  EXPECT_THAT(decode({whole.bytes.data(), 40}, numbered(2)), ElementsAre(HasSubstr("cut short")));
}

}  // namespace
}  // namespace aqlprof::test
