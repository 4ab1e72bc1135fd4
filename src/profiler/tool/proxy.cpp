#include "profiler/tool/proxy.h"

namespace aqlprof::tool {

Proxy::Proxy(Device& device, const QueueRequest& request)
    : request_(request), front_(nullptr, device.hsa.core.hsa_queue_destroy_fn) {
  const Runtime& hsa = device.hsa;
  // A GPU has one cooperative queue, which an intercept queue would take for its own and delete.
  const hsa_queue_type32_t front_type =
      request.type == HSA_QUEUE_TYPE_COOPERATIVE ? hsa_queue_type32_t{HSA_QUEUE_TYPE_MULTI} : request.type;
  hsa_queue_t* created = nullptr;
  hsa.check(hsa.amd.intercept_create(device.agent, request.size, front_type, nullptr, nullptr, UINT32_MAX,
                                     UINT32_MAX, &created),
            "cannot create an intercept queue");
  front_.reset(created);
  front_->type = request.type;

  // The application knows its queue by the front.
  auto* const on_error = +[](hsa_status_t status, hsa_queue_t* /*source*/, void* self) {
    const auto& proxy = *static_cast<Proxy*>(self);
    proxy.request_.on_error(status, proxy.front(), proxy.request_.error_data);
  };
  hsa.check(hsa.core.hsa_queue_create_fn(device.agent, HardwareQueue::kSlots, request.type,
                                         request.on_error != nullptr ? on_error : nullptr, this,
                                         request.private_segment_size, request.group_segment_size, &created),
            "cannot create a second queue");
  queue_.emplace(device, created);

  const auto on_packets = [](const void* packets, uint64_t count, uint64_t index, void* queue,
                             hsa_amd_queue_intercept_packet_writer /*writer*/) {
    static_cast<Queue*>(queue)->submit({static_cast<const Packet*>(packets), count}, index);
  };
  hsa.check(hsa.amd.intercept_register(front(), on_packets, &*queue_), "cannot intercept a queue");
}

Proxy::~Proxy() {
  // The doorbell must fall silent before the queue goes.
  front_.reset();
}

}  // namespace aqlprof::tool
