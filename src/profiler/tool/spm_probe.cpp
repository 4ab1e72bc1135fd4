#include "profiler/tool/spm_probe.h"

#include <new>

#include "profiler/records/spm_profile.h"
#include "profiler/tool/library_status.h"

namespace aqlprof::tool {

SpmProbe::SpmProbe(aqlprofile_agent_handle_t registered, hsa_agent_t agent, uint32_t node,
                   const records::Streaming& streaming, GpuMemory& memory, Recorder& recorder)
    : memory_(memory), recorder_(recorder), layout_(recorder.new_layout_id()) {
  aqlprofile_spm_buffer_desc_t descriptor{};
  const aqlprofile_spm_profile_t profile{.aql_agent = registered,
                                         .hsa_agent = agent,
                                         .alloc_cb = allocate,
                                         .dealloc_cb = release,
                                         .memcpy_cb = copy,
                                         .userdata = this};
  check_library(records::create_spm_packets(streaming, profile, handle_, descriptor, packets_),
                "cannot set up the streamed counters");
  // So that a refusal is reported once, and not for each dispatch.
  const auto ignore = [](size_t, void*, size_t, int, void*) {};
  if (aqlprofile_spm_start(handle_, ignore, nullptr) != HSA_STATUS_SUCCESS) {
    aqlprofile_spm_delete_packets(handle_);
    throw std::runtime_error(library_error());
  }
  aqlprofile_spm_stop(handle_);
  recorder_.add(records::SpmLayout{
      layout_, node, streaming.events, {static_cast<const char*>(descriptor.data), descriptor.size}});
}

SpmProbe::~SpmProbe() { aqlprofile_spm_delete_packets(handle_); }

void SpmProbe::open(std::vector<Packet>& packets, uint64_t dispatch) {
  // The stream still runs if the dispatch before was abandoned.
  aqlprofile_spm_stop(handle_);
  dispatch_ = dispatch;
  check_library(aqlprofile_spm_start(handle_, save, this), "cannot start the streamed counters");
  recorder_.add(records::SpmSamples{.dispatch = dispatch_, .layout = layout_});
  packets.push_back(vendor_packet(packets_.start_packet, kBarrierBit));
}

void SpmProbe::close(std::vector<Packet>& packets) const {
  packets.push_back(vendor_packet(packets_.stop_packet, kBarrierBit));
}

void SpmProbe::collect(records::Dispatch& /*dispatch*/) {
  check_library(aqlprofile_spm_stop(handle_), "cannot read the streamed counters");
}

void SpmProbe::save(size_t xcc, void* samples, size_t size, int flags, void* self) {
  const auto& probe = *static_cast<const SpmProbe*>(self);
  probe.recorder_.add(records::SpmSamples{.dispatch = probe.dispatch_,
                                          .layout = probe.layout_,
                                          .xcc = static_cast<uint32_t>(xcc),
                                          .lost = (flags & 1 << AQLPROFILE_SPM_DATA_FLAGS_DATA_LOSS) != 0,
                                          .bytes = {static_cast<const char*>(samples), size}});
}

hsa_status_t SpmProbe::allocate(void** address, uint64_t size, aqlprofile_buffer_desc_flags_t needs,
                                void* self) {
  auto& probe = *static_cast<SpmProbe*>(self);
  if (needs.device_access != 0) return GpuMemory::allocate(address, size, needs, &probe.memory_);
  probe.buffer_.reset(new (std::nothrow) std::byte[size]);
  *address = probe.buffer_.get();
  return probe.buffer_ ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

void SpmProbe::release(void* address, void* self) {
  auto& probe = *static_cast<SpmProbe*>(self);
  if (address != probe.buffer_.get()) GpuMemory::release(address, &probe.memory_);
}

hsa_status_t SpmProbe::copy(void* to, const void* from, size_t size, void* self) {
  return GpuMemory::copy(to, from, size, &static_cast<SpmProbe*>(self)->memory_);
}

}  // namespace aqlprof::tool
