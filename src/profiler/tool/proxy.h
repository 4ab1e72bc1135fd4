// The queue that the application is given in place of a real one.
//
// It is one of the runtime's intercept queues, but we never use its writer. That can be called only from
// inside the doorbell, and ROCR 5 aborts once rewritten packets exceed the ring. Packets go to a Queue.
#pragma once

#include <memory>
#include <optional>

#include "profiler/tool/queue.h"

namespace aqlprof::tool {

// The arguments of hsa_queue_create.
struct QueueRequest {
  uint32_t size = 0;
  hsa_queue_type32_t type = 0;
  void (*on_error)(hsa_status_t, hsa_queue_t*, void*) = nullptr;
  void* error_data = nullptr;
  uint32_t private_segment_size = 0;
  uint32_t group_segment_size = 0;
};

class Proxy {
 public:
  // Throws std::runtime_error.
  Proxy(Device& device, const QueueRequest& request);
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;
  ~Proxy();

  hsa_queue_t* front() const { return front_.get(); }
  Queue& queue() { return *queue_; }

 private:
  QueueRequest request_;
  std::unique_ptr<hsa_queue_t, decltype(hsa_queue_destroy)*> front_;
  std::optional<Queue> queue_;
};

}  // namespace aqlprof::tool
