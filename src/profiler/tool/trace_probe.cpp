#include "profiler/tool/trace_probe.h"

#include <fmt/core.h>

#include "profiler/tool/library_status.h"

namespace aqlprof::tool {

TraceProbe::TraceProbe(hsa_agent_t agent, uint32_t node, const records::Tracing& tracing, GpuMemory& memory,
                       TraceStore& store, Recorder& recorder)
    : agent_(agent), node_(node), memory_(memory), store_(store), recorder_(recorder) {
  std::vector<aqlprofile_att_parameter_t> parameters;
  for (const records::TraceParameter& parameter : tracing.parameters) {
    parameters.push_back(std::bit_cast<aqlprofile_att_parameter_t>(parameter));
  }
  const aqlprofile_att_profile_t profile{agent, parameters.data(), static_cast<uint32_t>(parameters.size())};
  check_library(aqlprofile_att_create_packets(&handle_, &packets_, profile, GpuMemory::allocate,
                                              GpuMemory::release, GpuMemory::copy, &memory),
                "cannot set up the thread trace");
}

TraceProbe::~TraceProbe() {
  for (const auto& entry : markers_) aqlprofile_att_delete_packets(entry.second.handle);
  aqlprofile_att_delete_packets(handle_);
}

void TraceProbe::open(std::vector<Packet>& packets, uint64_t /*dispatch*/) {
  update_markers();
  packets.push_back(vendor_packet(packets_.start_packet, kBarrierBit));
  for (const auto& entry : markers_) packets.push_back(vendor_packet(entry.second.packet));
}

void TraceProbe::close(std::vector<Packet>& packets) const {
  packets.push_back(vendor_packet(packets_.stop_packet, kBarrierBit));
}

// Here, between two traces, no marker is on the GPU.
void TraceProbe::update_markers() {
  std::map<uint64_t, Marker> unloaded = std::move(markers_);
  markers_.clear();
  const std::vector<records::CodeObject> loaded = store_.loaded_on(node_);
  for (const records::CodeObject& object : loaded) markers_.insert(unloaded.extract(object.id));
  for (const auto& entry : unloaded) aqlprofile_att_delete_packets(entry.second.handle);

  for (const records::CodeObject& object : loaded) {
    if (markers_.contains(object.id)) continue;
    const aqlprofile_att_codeobj_data_t data{
        .id = object.id, .addr = object.address, .size = object.size, .agent = agent_, .fromStart = 1};
    Marker marker;
    check_library(aqlprofile_att_codeobj_marker(&marker.packet, &marker.handle, data, GpuMemory::allocate,
                                                GpuMemory::release, &memory_),
                  "cannot mark a code object");
    markers_.emplace(object.id, marker);
  }
}

void TraceProbe::collect(records::Dispatch& dispatch) {
  struct Walk {
    TraceStore& store;
    uint32_t node;
    uint64_t dispatch;
  } walk{store_, node_, dispatch.traced_with != 0 ? dispatch.traced_with : dispatch.id};
  const auto save = [](uint32_t engine, void* data, uint64_t size, void* context) {
    const auto& state = *static_cast<Walk*>(context);
    state.store.add_trace(state.node, state.dispatch, engine, {static_cast<const char*>(data), size});
    return HSA_STATUS_SUCCESS;
  };
  const hsa_status_t status = aqlprofile_att_iterate_data(handle_, save, &walk);
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES) {
    recorder_.warn(fmt::format("the trace of dispatch {} is cut short: {}. Raise --att-buffer-size",
                               walk.dispatch, library_error()));
  } else {
    check_library(status, "cannot read the thread trace");
  }
}

}  // namespace aqlprof::tool
