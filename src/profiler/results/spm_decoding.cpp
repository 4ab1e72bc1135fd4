#include "profiler/results/spm_decoding.h"

#include <aqlprofile-sdk/aql_profile_v2.h>

#include <exception>
#include <stdexcept>

namespace aqlprof::results {
namespace {

struct SpmWalk {
  const records::SpmLayout& layout;
  int32_t xcc;
  const std::function<void(const SpmReading&)>& visit;
  std::exception_ptr failure;  // which must not pass through the library

  void add(uint64_t timestamp, uint64_t value, uint64_t event, int packed_place) const {
    if (event >= layout.events.size())
      throw std::runtime_error("the samples have more events than their layout");
    SpmReading reading{event, metrics::kNowhere, timestamp};
    if (value != UINT64_MAX) reading.count = value;
    metrics::Coordinates& place = reading.place;
    place[metrics::kXcc] = xcc;
    place[metrics::kInstance] = static_cast<int32_t>(layout.events[event].instance);
    aqlprofile_spm_decode_shader_engine(packed_place, &place[metrics::kShaderEngine],
                                        &place[metrics::kShaderArray], &place[metrics::kWgp]);
    visit(reading);
  }
};

}  // namespace

void decode_spm(const records::SpmLayout& layout, const records::SpmSamples& samples,
                const std::function<void(const SpmReading&)>& visit) {
  SpmWalk walk{layout, static_cast<int32_t>(samples.xcc), visit};
  const auto add = [](uint64_t timestamp, uint64_t value, uint64_t event, int place, void* user) {
    auto& state = *static_cast<SpmWalk*>(user);
    try {
      if (!state.failure) state.add(timestamp, value, event, place);
    } catch (const std::exception&) {
      state.failure = std::current_exception();
    }
  };
  // The library only reads them.
  const hsa_status_t status = aqlprofile_spm_decode_stream_v1(
      {const_cast<char*>(layout.descriptor.data()), layout.descriptor.size()}, add,
      const_cast<char*>(samples.bytes.data()), samples.bytes.size(), &walk);
  if (walk.failure) std::rethrow_exception(walk.failure);
  if (status == HSA_STATUS_SUCCESS) return;
  const char* reason = "";
  hsa_ven_amd_aqlprofile_error_string(&reason);
  throw std::runtime_error(reason);
}

}  // namespace aqlprof::results
