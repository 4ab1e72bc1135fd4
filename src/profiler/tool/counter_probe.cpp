#include "profiler/tool/counter_probe.h"

#include "profiler/metrics/library_event.h"
#include "profiler/tool/library_status.h"

namespace aqlprof::tool {
namespace {

hsa_status_t note_coordinate(int /*position*/, int dimension, int /*extent*/, int coordinate,
                             const char* /*name*/, void* place) {
  if (dimension < 0 || dimension >= metrics::kDimensionCount) return HSA_STATUS_ERROR;
  (*static_cast<metrics::Coordinates*>(place))[dimension] = coordinate;
  return HSA_STATUS_SUCCESS;
}

}  // namespace

CounterProbe::CounterProbe(aqlprofile_agent_handle_t agent, std::span<const metrics::Event> events,
                           uint32_t layout, GpuMemory& memory)
    : agent_(agent), layout_(layout) {
  std::vector<aqlprofile_pmc_event_t> converted;
  for (const metrics::Event& event : events) converted.push_back(metrics::library_event(event));
  const aqlprofile_pmc_profile_t profile{agent, converted.data(), static_cast<uint32_t>(converted.size())};
  check_library(aqlprofile_pmc_create_packets(&handle_, &packets_, profile, GpuMemory::allocate,
                                              GpuMemory::release, GpuMemory::copy, &memory),
                "cannot set up the counters");
  aqlprofile_pmc_get_values(handle_, nullptr, &sample_count_);
}

CounterProbe::~CounterProbe() { aqlprofile_pmc_delete_packets(handle_); }

std::vector<metrics::Sample> CounterProbe::samples() const {
  struct Walk {
    aqlprofile_agent_handle_t agent;
    std::vector<metrics::Sample> samples;
  } walk{agent_};
  const auto add = [](aqlprofile_pmc_event_t event, uint64_t sample_id, uint64_t /*value*/, void* data) {
    auto& state = *static_cast<Walk*>(data);
    state.samples.push_back({metrics::own_event(event)});
    return aqlprofile_iterate_event_coord(state.agent, event, sample_id, note_coordinate,
                                          &state.samples.back().place);
  };
  check_library(aqlprofile_pmc_iterate_data(handle_, add, &walk), "cannot list the counters' samples");
  return std::move(walk.samples);
}

void CounterProbe::open(std::vector<Packet>& packets, uint64_t /*dispatch*/) {
  packets.push_back(vendor_packet(packets_.start_packet));
}

void CounterProbe::close(std::vector<Packet>& packets) const {
  packets.push_back(vendor_packet(packets_.read_packet, kBarrierBit));
  packets.push_back(vendor_packet(packets_.stop_packet, kBarrierBit));
}

void CounterProbe::collect(records::Dispatch& dispatch) {
  dispatch.values.resize(sample_count_);
  check_library(aqlprofile_pmc_get_values(handle_, dispatch.values.data(), &sample_count_),
                "cannot read the counters");
  dispatch.layout = layout_;
}

}  // namespace aqlprof::tool
