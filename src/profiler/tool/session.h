// The tool's state from hsa_init to hsa_shut_down: the GPUs and the application's queues.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <unordered_map>
#include <unordered_set>

#include "profiler/tool/device.h"
#include "profiler/tool/enable_packet.h"
#include "profiler/tool/front.h"
#include "profiler/tool/host/copies.h"

namespace aqlprof::tool {

// What all the ways to create a queue have in common.
struct QueueRequest {
  hsa_agent_t agent{};
  std::optional<uint32_t> size;  // in packets, unless the runtime chooses
  ErrorCallback on_error = nullptr;
  void* error_data = nullptr;
  // Makes the hardware queue as the application would have, but for its size and its callback.
  std::function<hsa_status_t(uint32_t size, ErrorCallback, void*, hsa_queue_t**)> create;
  HardwareQueue::Release release;
};

// Safe from many threads.
class Session {
 public:
  Session(const Runtime& hsa, Context& context);
  ~Session();

  // Gives the application a front, or else what it would have had without us.
  hsa_status_t create_queue(const QueueRequest& request, hsa_queue_t** queue);

  // Null, or false, for a queue that is not a front.
  hsa_queue_t* hardware_of(const hsa_queue_t* front) const;
  std::shared_ptr<Queue> queue_of(const hsa_queue_t* front) const;
  bool destroy_queue(const hsa_queue_t* front);

  // The use of a queue that is neither a front nor excused is an error.
  void excuse(const hsa_queue_t* queue);
  void note_use(const hsa_queue_t* queue);

  // Waits for the work that is under way, and leaves no profile running.
  void finish();

  void code_object_loaded(hsa_executable_t executable, hsa_agent_t agent, hsa_loaded_code_object_t loaded);
  void frozen(hsa_executable_t executable);
  void before_destroying(hsa_executable_t executable);
  void before_destroying_signal();

  Copies copies;

 private:
  struct Agent {
    hsa_agent_t handle{};
    records::GpuSeen identity;
    const records::GpuJob* job = nullptr;
    std::optional<Device> device;  // unless it is left alone
    std::optional<EnablePacket> enable;
    bool prepared = false;
  };

  void add_gpu(hsa_agent_t handle);
  void prepare(Agent& agent);
  hsa_queue_t* create_front(const QueueRequest& request);
  uint32_t front_size(const QueueRequest& request, const hsa_queue_t& hardware) const;
  Agent* find_agent(hsa_agent_t handle);

  const Runtime& hsa_;
  Context& context_;
  std::deque<Agent> agents_;

  std::mutex creating_;  // guards the agents' preparation, and the next three
  std::deque<Doorbell> doorbells_;
  std::vector<Doorbell*> idle_doorbells_;
  // By their ring. Counted queues share one, and so do a GPU's cooperative queues.
  std::unordered_map<const void*, std::weak_ptr<Queue>> queues_;

  mutable std::shared_mutex mutex_;
  std::unordered_map<const hsa_queue_t*, std::unique_ptr<Front>> fronts_;
  std::unordered_set<const hsa_queue_t*> excused_;
};

}  // namespace aqlprof::tool
