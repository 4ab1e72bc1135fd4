// A trace profile with events streams them.
#include <cstdlib>
#include <memory>
#include <mutex>

#include "library/api/common.h"
#include "library/api/debug_trace.h"
#include "library/api/runtime.h"
#include "library/api/v1_profiles.h"
#include "library/stream/packets.h"

namespace aqlprof::api::v1 {
namespace {

// Otherwise the caller talks to the driver, and the output buffer may be out of the host's reach.
bool library_drains() { return std::getenv("ROCP_SPM_KFD_MODE") != nullptr; }

stream::Interval interval_of(const Profile& profile) {
  if (const char* rate = std::getenv("AQLPROFILE_SPM_SAMPLE_RATE")) {
    char* end = nullptr;
    const uint64_t cycles = std::strtoull(rate, &end, 10);
    if (end != rate && *end == 0) return {cycles};
    throw std::invalid_argument("AQLPROFILE_SPM_SAMPLE_RATE is not a number of cycles");
  }
  stream::Interval interval{625};
  for (const trace::Parameter& given : trace_parameters(profile.parameters, profile.parameter_count)) {
    if (given.name == trace::kSampleRate) interval.cycles = given.value;
  }
  return interval;
}

uint64_t output_bytes(const Profile& profile, const stream::Plan& plan) {
  if (!library_drains()) return 0;
  return stream::kDescriptorBytes + (profile.output_buffer.size == 0
                                         ? stream::Buffers::kUsualBytes
                                         : stream::Buffers::least_bytes(plan.descriptor()));
}

std::unique_ptr<stream::Drain> start_drain(const Profile& profile,
                                           hsa_ven_amd_aqlprofile_data_callback_t visit, void* user) {
  const Directory directory = directory_of(profile);
  if (directory.kind != Kind::kStream)
    throw std::runtime_error("the profile's command buffer was not filled for a stream");
  auto* output = static_cast<std::byte*>(required(profile.output_buffer.ptr, "the output buffer"));
  const size_t page = std::min<size_t>(profile.output_buffer.size, stream::kDescriptorBytes);
  const stream::Buffers buffers(stream::read_descriptor({output, page}), profile.output_buffer.size - page);
  return std::make_unique<stream::Drain>(
      stream_driver(profile.agent), buffers, output + page,
      stream::Drain::Pace{directory.stream_interval, std::chrono::seconds(1)},
      [=](const stream::Chunk& chunk) {
        hsa_ven_amd_aqlprofile_info_data_t data{.sample_id = chunk.xcc};
        data.trace_data = {chunk.samples.data(), static_cast<uint32_t>(chunk.samples.size())};
        if (!chunk.samples.empty()) visit(HSA_VEN_AMD_AQLPROFILE_INFO_TRACE_DATA, &data, user);
      });
}

// This API has one for the whole process. Never destroyed, since the runtime may be gone at exit.
struct OnlyStream {
  std::mutex lock;
  std::unique_ptr<stream::Drain> drain;
};

}  // namespace

bool build_stream(Profile& profile, const hw::Chip& chip) {
  const stream::Plan plan(chip, events_of(profile), interval_of(profile));
  pm4::Writer out(chip);
  Directory directory{.kind = Kind::kStream, .stream_interval = static_cast<uint32_t>(plan.interval.cycles)};
  stream::write_start(out, plan);
  directory.start = finish(out, "stream start");
  stream::write_stop(out, plan);
  directory.stop = finish(out, "stream stop");

  if (!claim_buffers(profile, chip, command_bytes(0, out), output_bytes(profile, plan))) return false;
  install(profile, directory, 0, out);
  if (library_drains()) stream::write_descriptor(plan.descriptor(), profile.output_buffer.ptr);
  return true;
}

void visit_stream(const Profile& profile, const hw::Chip& chip, hsa_ven_amd_aqlprofile_data_callback_t visit,
                  void* user) {
  stream::design_of(chip);
  if (!library_drains()) {
    hsa_ven_amd_aqlprofile_info_data_t data{};
    data.trace_data = profile.output_buffer;
    goes_on(visit(HSA_VEN_AMD_AQLPROFILE_INFO_TRACE_DATA, &data, user));
    return;
  }
  stream::Drain::refuse_inside_delivery();
  static auto* only = new OnlyStream;
  const std::lock_guard hold(only->lock);
  if (user != nullptr) {
    if (only->drain)
      throw std::runtime_error("a stream is running already, and this API has one for the whole process");
    only->drain = start_drain(profile, visit, user);
  } else if (const auto drain = std::move(only->drain)) {
    drain->finish();
    if (!drain->lost_data()) return;
    throw Failure(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
                  "the stream lost samples; enlarge the output buffer or the sample interval");
  }
}

}  // namespace aqlprof::api::v1
