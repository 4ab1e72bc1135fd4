#include "profiler/tool/front.h"

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>

#include <atomic>
#include <stdexcept>

namespace aqlprof::tool {
namespace {

// No packet has this index.
constexpr hsa_signal_value_t kSilent = -1;

// In a reserved field of our doorbells. Where a real doorbell names its queue, ours names its front.
constexpr uint32_t kDoorbellTag = 0x41514c50;

amd_signal_t& doorbell_block(hsa_signal_t signal) { return *reinterpret_cast<amd_signal_t*>(signal.handle); }
amd_queue_t& queue_block(hsa_queue_t* queue) { return *reinterpret_cast<amd_queue_t*>(queue); }
uint64_t* read_index_of(hsa_queue_t* queue) {
  return const_cast<uint64_t*>(&queue_block(queue).read_dispatch_id);
}

hsa_region_t find_host_region(const Runtime& hsa, hsa_agent_t gpu) {
  hsa_region_t found{};
  for_each<hsa_region_t>(
      [&](auto... callback) { return hsa.core.hsa_agent_iterate_regions_fn(gpu, callback...); },
      [&](hsa_region_t region) {
        uint32_t flags = 0;
        hsa.core.hsa_region_get_info_fn(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
        if (found.handle == 0 && (flags & HSA_REGION_GLOBAL_FLAG_KERNARG) != 0) found = region;
      });
  return found;
}

}  // namespace

Doorbell::Doorbell(const Runtime& hsa) : hsa_(hsa) {
  hsa.check(hsa.core.hsa_signal_create_fn(kSilent, 0, nullptr, &signal_), "cannot create a doorbell");
  const auto on_ring = [](hsa_signal_value_t /*index*/, void* data) {
    auto& self = *static_cast<Doorbell*>(data);
    const std::lock_guard lock(self.mutex_);
    self.hsa_.core.hsa_signal_silent_store_screlease_fn(self.signal_, kSilent);
    if (self.front_ != nullptr) self.front_->ring();
    return true;
  };
  const hsa_status_t status = hsa.amd.async_handler(signal_, HSA_SIGNAL_CONDITION_NE, kSilent, on_ring, this);
  if (status != HSA_STATUS_SUCCESS) hsa.core.hsa_signal_destroy_fn(signal_);
  hsa.check(status, "cannot watch a doorbell");
}

void Doorbell::serve(Front* front) {
  const std::lock_guard lock(mutex_);
  front_ = front;
  doorbell_block(signal_).reserved2 = reinterpret_cast<uint64_t>(front);
  doorbell_block(signal_).reserved3[0] = front != nullptr ? kDoorbellTag : 0;
}

Front::Front(Device& device, Doorbell& doorbell, uint32_t size, std::shared_ptr<Queue> queue,
             std::unique_ptr<HardwareQueue> own_handle)
    : device_(device), doorbell_(doorbell), queue_(std::move(queue)), own_handle_(std::move(own_handle)) {
  const Runtime& hsa = device.hsa;
  const amd_queue_t& real = queue_block(hardware());
  hsa.check(hsa.core.hsa_soft_queue_create_fn(find_host_region(hsa, device.agent), size, HSA_QUEUE_TYPE_MULTI,
                                              real.hsa_queue.features, doorbell.signal(), &soft_),
            "cannot create a soft queue");
  // Kernels read these through the queue pointer among their arguments.
  amd_queue_t& soft = queue_block(soft_);
  soft.hsa_queue.type = real.hsa_queue.type;
  soft.group_segment_aperture_base_hi = real.group_segment_aperture_base_hi;
  soft.private_segment_aperture_base_hi = real.private_segment_aperture_base_hi;
  soft.max_cu_id = real.max_cu_id;
  soft.max_wave_id = real.max_wave_id;
  doorbell.serve(this);
}

Front::~Front() {
  doorbell_.serve(nullptr);
  queue_->forget(read_index_of(soft_));
  device_.hsa.core.hsa_queue_destroy_fn(soft_);
}

Front* Front::with_doorbell(hsa_signal_t signal) {
  if (signal.handle == 0 || doorbell_block(signal).reserved3[0] != kDoorbellTag) return nullptr;
  return reinterpret_cast<Front*>(doorbell_block(signal).reserved2);
}

uint64_t Front::reserve(uint64_t count) {
  Origin origin = device_.context.calls.origin();
  const std::lock_guard lock(mutex_);
  const uint64_t first = device_.hsa.core.hsa_queue_add_write_index_scacq_screl_fn(soft_, count);
  if (count != 0) reservations_.push_back({first, first + count, std::move(origin)});
  return first;
}

Origin Front::origin_of(uint64_t index) {
  while (!reservations_.empty() && reservations_.front().end <= index) reservations_.pop_front();
  const bool reserved = !reservations_.empty() && reservations_.front().first <= index;
  return reserved ? reservations_.front().origin : device_.context.calls.origin();
}

void Front::ring() {
  const std::lock_guard lock(mutex_);
  const uint64_t end = device_.hsa.core.hsa_queue_load_write_index_scacquire_fn(soft_);
  batch_.clear();
  for (; taken_ < end; ++taken_) {
    Packet& slot = static_cast<Packet*>(soft_->base_address)[taken_ & (soft_->size - 1)];
    const std::atomic_ref header(slot.header);
    if ((header.load(std::memory_order_acquire) & 0xff) == HSA_PACKET_TYPE_INVALID) break;
    batch_.push_back({slot, read_index_of(soft_), taken_, origin_of(taken_)});
    header.store(HSA_PACKET_TYPE_INVALID, std::memory_order_release);
  }
  if (!batch_.empty()) queue_->submit(batch_);
}

}  // namespace aqlprof::tool
