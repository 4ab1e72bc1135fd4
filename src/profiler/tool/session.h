// The tool's state from hsa_init to hsa_shut_down: the GPUs and the application's queues.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <unordered_map>

#include "profiler/tool/device.h"
#include "profiler/tool/enable_packet.h"
#include "profiler/tool/proxy.h"

namespace aqlprof::tool {

// Safe from many threads.
class Session {
 public:
  Session(const Runtime& hsa, Context& context);
  ~Session() { context_.traces.forget_all(); }

  // Null for a GPU that is left alone. Throws std::runtime_error.
  hsa_queue_t* create_queue(hsa_agent_t agent, const QueueRequest& request);

  // Null, or false, for a queue that is not ours.
  Queue* find_queue(const hsa_queue_t* front) const;
  bool destroy_queue(const hsa_queue_t* front);

  void drain() const;

  void code_object_loaded(hsa_executable_t executable, hsa_agent_t agent, hsa_loaded_code_object_t loaded);
  void frozen(hsa_executable_t executable);
  void before_destroying(hsa_executable_t executable);
  void before_destroying_signal();

 private:
  struct Agent {
    hsa_agent_t handle{};
    records::GpuSeen identity;
    const records::GpuJob* job = nullptr;
    std::optional<Device> device;  // unless it is left alone
    std::optional<EnablePacket> enable;
    std::mutex preparing;
    bool prepared = false;
  };

  void add_gpu(hsa_agent_t handle);
  void prepare(Agent& agent);
  Agent* find_agent(hsa_agent_t handle);

  const Runtime& hsa_;
  Context& context_;
  std::deque<Agent> agents_;
  mutable std::shared_mutex mutex_;
  std::unordered_map<const hsa_queue_t*, std::unique_ptr<Proxy>> proxies_;
};

}  // namespace aqlprof::tool
