// aqlprofile_*: streaming counters.
#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <utility>

#include "library/api/agents.h"
#include "library/api/common.h"
#include "library/api/debug_trace.h"
#include "library/api/handles.h"
#include "library/api/memory.h"
#include "library/api/runtime.h"
#include "library/pm4/aql.h"
#include "library/stream/decoder.h"
#include "library/stream/packets.h"

namespace aqlprof::api {
namespace {

struct StreamSettings {
  uint64_t buffer_bytes = stream::Buffers::kUsualBytes;
  stream::Interval interval{8192};
  std::chrono::milliseconds timeout{0};
};

struct CounterStream : Resource {
  static constexpr Kind kKind = Kind::kStream;
  CounterStream(hsa_agent_t agent, const stream::Plan& plan, const StreamSettings& settings)
      : Resource{kKind},
        agent(agent),
        buffers(plan.descriptor(), settings.buffer_bytes),
        pace{plan.interval.cycles, settings.timeout} {}

  const hsa_agent_t agent;
  const stream::Buffers buffers;
  const stream::Drain::Pace pace;
  Allocation memory;  // the descriptor, then the buffers
  Allocation commands;

  std::mutex lock;
  std::unique_ptr<stream::Drain> drain;  // last, so that it ends before its memory does
};

const hw::Chip& streaming_chip(aqlprofile_agent_handle_t agent) {
  return failing_with(HSA_STATUS_ERROR_INVALID_AGENT, [&]() -> const hw::Chip& {
    const hw::Chip& chip = chip_of(agent);
    stream::design_of(chip);
    return chip;
  });
}

uint64_t nearest_interval(const hw::StreamDesign& design, uint64_t cycles) {
  const uint64_t nearest = (cycles + design.interval_step / 2) / design.interval_step * design.interval_step;
  // One that will be refused is left as it was given, for the message.
  return nearest >= design.least_interval && nearest <= design.most_interval ? nearest : cycles;
}

StreamSettings stream_settings(const hw::Chip& chip, const aqlprofile_spm_profile_t& request) {
  check_parameter_count(request.parameter_count);
  StreamSettings settings;
  for (const aqlprofile_spm_parameter_t& given :
       list_of(request.parameters, request.parameter_count, "the list of parameters")) {
    switch (number(given.type)) {
      case AQLPROFILE_SPM_PARAMETER_TYPE_BUFFER_SIZE:
        settings.buffer_bytes = given.value;
        break;
      case AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL:
        settings.interval.cycles = nearest_interval(stream::design_of(chip), given.value);
        break;
      case AQLPROFILE_SPM_PARAMETER_TYPE_TIMEOUT:
        settings.timeout = std::chrono::milliseconds(std::min<uint64_t>(given.value, UINT32_MAX));
        break;
      case AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_MODE:
        if (given.value > AQLPROFILE_SPM_PARAMETER_SAMPLE_MODE_REFCLK) {
          throw std::invalid_argument(text("sample mode ", given.value, " is unknown; 0 and 1 are known"));
        }
        settings.interval.of_reference_clock = given.value == AQLPROFILE_SPM_PARAMETER_SAMPLE_MODE_REFCLK;
        break;
      default:
        throw std::invalid_argument(
            text("stream parameter ", number(given.type), " is unknown; 0 to 3 are known"));
    }
  }
  return settings;
}

std::shared_ptr<CounterStream> find_stream(aqlprofile_handle_t handle) {
  stream::Drain::refuse_inside_delivery();
  return failing_with(HSA_STATUS_ERROR_NOT_INITIALIZED, [&] { return find<CounterStream>(handle); });
}

stream::Descriptor descriptor_of(aqlprofile_spm_buffer_desc_t given) {
  return stream::read_descriptor(
      {static_cast<const std::byte*>(required(given.data, "the descriptor")), given.size});
}

}  // namespace

extern "C" {

bool aqlprofile_spm_is_event_supported(aqlprofile_agent_handle_t agent, aqlprofile_pmc_event_t event) {
  return guard([&] { stream::channel_of(chip_of(agent), std::bit_cast<pmc::Event>(event)); }) ==
         HSA_STATUS_SUCCESS;
}

hsa_status_t aqlprofile_spm_query_agent_configurations(aqlprofile_agent_handle_t agent,
                                                       aqlprofile_spm_available_configurations_cb_t visit,
                                                       void* user) {
  return guard([&] {
    required(visit, "the callback");
    const hw::StreamDesign& design = stream::design_of(streaming_chip(agent));
    std::array<aqlprofile_spm_available_configuration_t, 2> ranges{};
    for (const auto clock :
         {AQLPROFILE_SPM_PARAMETER_SAMPLE_MODE_SCLK, AQLPROFILE_SPM_PARAMETER_SAMPLE_MODE_REFCLK}) {
      ranges[clock].type = AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL;
      ranges[clock].interval = {design.least_interval, design.most_interval, clock};
    }
    check_callback(visit(ranges.data(), design.has_reference_clock ? 2 : 1, user), "configuration");
  });
}

hsa_status_t aqlprofile_spm_create_packets(aqlprofile_handle_t* created,
                                           aqlprofile_spm_buffer_desc_t* descriptor,
                                           aqlprofile_spm_aql_packets_t* packets,
                                           aqlprofile_spm_profile_t request, size_t /*flags*/) {
  return create(created, [&] {
    *required(descriptor, "the place for the descriptor") = {};
    required(packets, "the place for the packets");
    const hw::Chip& chip = streaming_chip(request.aql_agent);
    const Allocator memory(request.alloc_cb, request.dealloc_cb, request.memcpy_cb, request.userdata);
    const StreamSettings settings = stream_settings(chip, request);
    const stream::Plan plan(chip,
                            list_of(reinterpret_cast<const pmc::Event*>(request.events), request.event_count,
                                    "the list of events"),
                            settings.interval);
    auto owner = std::make_shared<CounterStream>(request.hsa_agent, plan, settings);

    pm4::Writer out(chip);
    stream::write_start(out, plan);
    const pm4::Stream start = finish(out, "stream start");
    stream::write_stop(out, plan);
    const pm4::Stream stop = finish(out, "stream stop");
    failing_with(HSA_STATUS_ERROR_OUT_OF_RESOURCES, [&] {
      owner->memory = memory.allocate(stream::kDescriptorBytes + settings.buffer_bytes,
                                      AQLPROFILE_MEMORY_HINT_HOST, Users::kHost);
      owner->commands = memory.upload(out);
    });

    stream::write_descriptor(plan.descriptor(), owner->memory.get());
    *descriptor = {owner->memory.get(), stream::kDescriptorBytes};
    pm4::fill_aql(&packets->start_packet, chip, address_of(owner->commands.get()), start);
    pm4::fill_aql(&packets->stop_packet, chip, address_of(owner->commands.get()), stop);
    return owner;
  });
}

hsa_status_t aqlprofile_spm_start(aqlprofile_handle_t packets, aqlprofile_spm_data_callback_t receive,
                                  void* user) {
  return guard([&] {
    const auto owner = find_stream(packets);
    required(receive, "the callback");
    const std::lock_guard hold(owner->lock);
    if (owner->drain) throw std::runtime_error("the stream has been started already");
    owner->drain = std::make_unique<stream::Drain>(
        stream_driver(owner->agent), owner->buffers,
        static_cast<std::byte*>(owner->memory.get()) + stream::kDescriptorBytes, owner->pace,
        [=](const stream::Chunk& chunk) {
          receive(chunk.xcc, chunk.samples.data(), chunk.samples.size(),
                  int{chunk.lost_data} << AQLPROFILE_SPM_DATA_FLAGS_DATA_LOSS, user);
        });
  });
}

hsa_status_t aqlprofile_spm_stop(aqlprofile_handle_t packets) {
  return guard([&] {
    const auto owner = find_stream(packets);
    const std::lock_guard hold(owner->lock);
    if (const auto drain = std::move(owner->drain)) drain->finish();
  });
}

void aqlprofile_spm_delete_packets(aqlprofile_handle_t packets) {
  guard([&] {
    stream::Drain::refuse_inside_delivery();
    retire(packets);
  });
}

hsa_status_t aqlprofile_spm_decode_stream_v1(aqlprofile_spm_buffer_desc_t descriptor,
                                             aqlprofile_spm_decode_callback_v1_t visit, void* data,
                                             size_t size, void* user) {
  return guard([&] {
    required(visit, "the callback");
    stream::Decoder(descriptor_of(descriptor))
        .for_each(list_of(static_cast<const std::byte*>(data), size, "the data"),
                  [=](uint64_t timestamp, uint64_t value, uint32_t event, int place) {
                    visit(timestamp, value, event, place, user);
                  });
  });
}

hsa_status_t aqlprofile_spm_get_values(aqlprofile_spm_buffer_desc_t descriptor, const void* data, size_t size,
                                       uint64_t* values, uint64_t* count) {
  return guard([&] {
    const stream::Decoder decoder(descriptor_of(descriptor));
    if (wants_values(values, count, decoder.values_in(size)))
      decoder.copy_values(list_of(static_cast<const std::byte*>(data), size, "the data"), values);
  });
}

hsa_status_t aqlprofile_spm_decode_query(aqlprofile_spm_buffer_desc_t descriptor,
                                         aqlprofile_spm_decode_query_t question, uint64_t* answer) {
  return guard([&] {
    const stream::Descriptor layout = descriptor_of(descriptor);
    const std::array answers{layout.sample_bytes(), layout.xccs, layout.events, layout.map_offset};
    if (number(question) >= answers.size()) {
      throw std::invalid_argument(text("question ", number(question), " is unknown; 0 to 3 are known"));
    }
    *required(answer, "the place for the answer") = answers[number(question)];
  });
}

hsa_status_t aqlprofile_spm_decode_shader_engine(int place, int* engine, int* array, int* wgp) {
  return guard([&] {
    required(engine, "the place for the engine");
    required(array, "the place for the array");
    required(wgp, "the place for the WGP");
    *engine = place < 0 ? -1 : place & 0xFFFF;
    *array = place < 0 ? -1 : place >> stream::kArrayShift & 0xFF;
    *wgp = place < 0 ? -1 : place >> stream::kWgpShift;
  });
}

}  // extern "C"
}  // namespace aqlprof::api
