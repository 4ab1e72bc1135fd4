#include "aqlprof/decode.h"

#include <numeric>
#include <utility>

#include "base/readable.h"
#include "profiler/c_api/guard.h"
#include "profiler/decode/decoder.h"

struct aqlprof_decoder_t : aqlprof::decode::Listener {
  template <class Function>
  struct Callback {
    Function function = nullptr;
    void* user_data = nullptr;

    void operator()(auto... arguments) const {
      if (function != nullptr) function(arguments..., user_data);
    }
  };

  explicit aqlprof_decoder_t(std::optional<aqlprof::decode::Generation> generation)
      : decoder(*this, generation) {}

  void wave(const aqlprof::decode::Wave& wave) override {
    const aqlprof_wave_t record{wave.sa, wave.cu, wave.simd, wave.slot, wave.start, wave.end};
    on_wave(&record);
  }

  void occupancy(std::uint64_t time, std::uint32_t waves) override { on_occupancy(time, waves); }

  void marker(const aqlprof::decode::Marker& marker) override {
    const aqlprof_marker_t record{static_cast<aqlprof_marker_kind_t>(marker.kind),
                                  marker.channel,
                                  marker.time,
                                  marker.value,
                                  marker.address,
                                  marker.size,
                                  marker.from_start};
    on_marker(&record);
  }

  void notice(const aqlprof::decode::Notice& notice) override {
    const aqlprof_notice_t record{static_cast<aqlprof_notice_kind_t>(notice.kind), notice.offset, notice.time,
                                  notice.cause.c_str()};
    on_notice(&record);
  }

  void feed(std::span<const std::uint8_t> bytes) {
    close();
    decoder.feed(bytes);
    is_open = true;
  }

  void finish() {
    close();
    const aqlprof::decode::Summary totals = decoder.finish();
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      instructions[i] = {aqlprof::decode::kInstructionClassNames[i].data(), totals.instructions[i]};
    }
    const std::uint64_t losses = totals.notices[AQLPROF_NOTICE_LOST_DATA];
    summary = {.generation = totals.generation ? static_cast<std::uint32_t>(*totals.generation) : 0,
               .engine = totals.engine ? static_cast<std::int32_t>(*totals.engine) : -1,
               .bytes = totals.bytes,
               .cycles = totals.cycles,
               .waves = totals.waves,
               .waves_without_start = totals.waves_without_start,
               .waves_without_end = totals.waves_without_end,
               .peak_waves = totals.peak_waves,
               .wave_cycles = totals.wave_cycles,
               .lost_data_notices = losses,
               .damage_notices = std::reduce(totals.notices.begin(), totals.notices.end()) - losses,
               .instruction_classes = instructions.size(),
               .instructions = instructions.data()};
  }

  void close() {
    if (!std::exchange(is_open, false)) {
      throw std::invalid_argument("the decoder has finished, has failed, or is inside one of its callbacks");
    }
  }

  aqlprof::decode::Decoder decoder;
  bool is_open = true;
  Callback<aqlprof_wave_callback_t> on_wave;
  Callback<aqlprof_occupancy_callback_t> on_occupancy;
  Callback<aqlprof_marker_callback_t> on_marker;
  Callback<aqlprof_notice_callback_t> on_notice;
  std::array<aqlprof_instruction_count_t, aqlprof::decode::kInstructionClassNames.size()> instructions{};
  aqlprof_trace_summary_t summary{};
};

static_assert(AQLPROF_MARKER_USER_DATA == static_cast<int>(aqlprof::decode::MarkerKind::kUserData));
static_assert(AQLPROF_NOTICE_CORRUPT == static_cast<int>(aqlprof::decode::NoticeKind::kCorrupt));

using aqlprof::capi::guard;
using aqlprof::capi::required;

aqlprof_status_t aqlprof_decoder_create(const char* gpu, aqlprof_decoder_t** decoder) {
  return guard([&] {
    *required(decoder, "decoder") = nullptr;
    *decoder = new aqlprof_decoder_t(gpu == nullptr ? std::nullopt
                                                    : std::optional(aqlprof::decode::generation_of(gpu)));
  });
}

void aqlprof_decoder_destroy(aqlprof_decoder_t* decoder) { delete decoder; }

aqlprof_status_t aqlprof_decoder_on_wave(aqlprof_decoder_t* decoder, aqlprof_wave_callback_t callback,
                                         void* user_data) {
  return guard([&] { required(decoder, "decoder")->on_wave = {callback, user_data}; });
}

aqlprof_status_t aqlprof_decoder_on_marker(aqlprof_decoder_t* decoder, aqlprof_marker_callback_t callback,
                                           void* user_data) {
  return guard([&] { required(decoder, "decoder")->on_marker = {callback, user_data}; });
}

aqlprof_status_t aqlprof_decoder_on_notice(aqlprof_decoder_t* decoder, aqlprof_notice_callback_t callback,
                                           void* user_data) {
  return guard([&] { required(decoder, "decoder")->on_notice = {callback, user_data}; });
}

aqlprof_status_t aqlprof_decoder_on_occupancy(aqlprof_decoder_t* decoder,
                                              aqlprof_occupancy_callback_t callback, void* user_data) {
  return guard([&] { required(decoder, "decoder")->on_occupancy = {callback, user_data}; });
}

aqlprof_status_t aqlprof_decoder_feed(aqlprof_decoder_t* decoder, const void* data, size_t size) {
  return guard([&] {
    if (size != 0) required(data, "data");
    required(decoder, "decoder")->feed({static_cast<const std::uint8_t*>(data), size});
  });
}

aqlprof_status_t aqlprof_decoder_finish(aqlprof_decoder_t* decoder, const aqlprof_trace_summary_t** summary) {
  return guard([&] {
    required(decoder, "decoder")->finish();
    if (summary != nullptr) *summary = &decoder->summary;
  });
}
