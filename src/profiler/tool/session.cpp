#include "profiler/tool/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <thread>
#include <utility>

namespace aqlprof::tool {

namespace {

// The application knows its queue by the front.
struct ErrorRelay {
  static void pass_on(hsa_status_t status, hsa_queue_t* /*source*/, void* self) {
    const auto& relay = *static_cast<ErrorRelay*>(self);
    relay.callback(status, relay.front, relay.data);
  }

  ErrorCallback callback = nullptr;
  void* data = nullptr;
  std::atomic<hsa_queue_t*> front = nullptr;
};

}  // namespace

Session::Session(const Runtime& hsa, Context& context)
    : copies(hsa, context.calls, context.recorder), hsa_(hsa), context_(context) {
  for_each<hsa_agent_t>(hsa.core.hsa_iterate_agents_fn, [this](hsa_agent_t agent) {
    if (hsa_.is_gpu(agent)) add_gpu(agent);
  });
}

Session::~Session() { context_.traces.forget_all(); }

void Session::add_gpu(hsa_agent_t handle) {
  Agent& agent = agents_.emplace_back();
  agent.handle = handle;
  std::array<char, 65> name{};
  hsa_.core.hsa_agent_get_info_fn(handle, HSA_AGENT_INFO_NAME, name.data());
  agent.identity.node = hsa_.node_of(handle);
  agent.identity.target = name.data();

  const auto job = std::ranges::find(context_.job.gpus, agent.identity.node, &records::GpuJob::node);
  if (job != context_.job.gpus.end()) agent.job = &*job;
  agent.identity.left_alone =
      agent.job != nullptr ? job->left_alone : "aqlprof did not see it before the start";
  context_.recorder.add(agent.identity);
  if (agent.identity.left_alone.empty()) agent.device.emplace(hsa_, context_, handle, agent.identity, *job);
}

Session::Agent* Session::find_agent(hsa_agent_t handle) {
  const auto found =
      std::ranges::find_if(agents_, [&](const Agent& agent) { return agent.handle.handle == handle.handle; });
  return found != agents_.end() ? &*found : nullptr;
}

// Only now, so that a GPU that the application does not use costs nothing.
void Session::prepare(Agent& agent) {
  if (agent.job == nullptr) {
    context_.recorder.warn(fmt::format("agent {} ({}) is not profiled: {}", agent.identity.node,
                                       agent.identity.target, agent.identity.left_alone));
  }
  if (!agent.device) return;
  agent.device->set_up_probes();
  if (agent.device->has_probes()) agent.enable.emplace(agent.handle, agent.device->memory);
}

hsa_status_t Session::create_queue(const QueueRequest& request, hsa_queue_t** queue) {
  std::string failure;
  try {
    hsa_queue_t* front = queue != nullptr ? create_front(request) : nullptr;
    if (front != nullptr) {
      *queue = front;
      return HSA_STATUS_SUCCESS;
    }
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  // If this fails too, the request was at fault, and the application gets the runtime's own answer.
  const hsa_status_t status =
      request.create(request.size.value_or(0), request.on_error, request.error_data, queue);
  if (status != HSA_STATUS_SUCCESS || queue == nullptr) return status;
  if (!failure.empty()) context_.recorder.fail("a queue is not profiled: " + failure);
  excuse(*queue);
  return status;
}

// Null for a GPU that is left alone.
hsa_queue_t* Session::create_front(const QueueRequest& request) {
  Agent* agent = find_agent(request.agent);
  if (agent == nullptr) return nullptr;
  const std::lock_guard creating(creating_);
  if (!agent->prepared) prepare(*agent);
  agent->prepared = true;
  if (!agent->device) return nullptr;

  const auto relay = std::make_shared<ErrorRelay>();
  relay->callback = request.on_error;
  relay->data = request.error_data;
  hsa_queue_t* created = nullptr;
  hsa_.check(
      request.create(HardwareQueue::kSlots, request.on_error != nullptr ? ErrorRelay::pass_on : nullptr,
                     relay.get(), &created),
      "cannot create its hardware queue");
  const HardwareQueue::Release release = request.release ? request.release : hsa_.core.hsa_queue_destroy_fn;
  auto hardware =
      std::make_unique<HardwareQueue>(hsa_, created, [relay, release](hsa_queue_t* done) { release(done); });
  const uint32_t size = front_size(request, *created);

  std::weak_ptr<Queue>& known = queues_[created->base_address];
  std::shared_ptr<Queue> queue = known.lock();
  if (!queue) {
    if (agent->enable) hardware->write({&agent->enable->packet(), 1});
    known = queue = std::make_shared<Queue>(*agent->device, std::exchange(hardware, nullptr));
  }
  if (idle_doorbells_.empty()) idle_doorbells_.push_back(&doorbells_.emplace_back(hsa_));
  auto front =
      std::make_unique<Front>(*agent->device, *idle_doorbells_.back(), size, queue, std::move(hardware));
  idle_doorbells_.pop_back();

  hsa_queue_t* handle = relay->front = front->get();
  const std::lock_guard lock(mutex_);
  fronts_[handle] = std::move(front);
  return handle;
}

uint32_t Session::front_size(const QueueRequest& request, const hsa_queue_t& hardware) const {
  if (!request.size) return hardware.size;
  uint32_t least = 0;
  uint32_t most = 0;
  hsa_.core.hsa_agent_get_info_fn(request.agent, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &least);
  hsa_.core.hsa_agent_get_info_fn(request.agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE, &most);
  if (!std::has_single_bit(*request.size) || *request.size > most) {
    throw std::runtime_error(fmt::format("its size of {} packets is not valid", *request.size));
  }
  return std::max(*request.size, least);
}

hsa_queue_t* Session::hardware_of(const hsa_queue_t* front) const {
  const std::shared_lock lock(mutex_);
  const auto found = fronts_.find(front);
  return found != fronts_.end() ? found->second->hardware() : nullptr;
}

std::shared_ptr<Queue> Session::queue_of(const hsa_queue_t* front) const {
  const std::shared_lock lock(mutex_);
  const auto found = fronts_.find(front);
  return found != fronts_.end() ? found->second->queue() : nullptr;
}

bool Session::destroy_queue(const hsa_queue_t* front) {
  std::unique_lock lock(mutex_);
  excused_.erase(front);
  auto taken = fronts_.extract(front);
  lock.unlock();
  if (!taken) return false;

  std::shared_ptr<Queue> queue = taken.mapped()->queue();
  const void* ring = queue->hardware().get()->base_address;
  Doorbell* doorbell = &taken.mapped()->doorbell();
  Queue::drain(std::array{queue.get()});
  taken = {};
  queue.reset();

  const std::lock_guard creating(creating_);
  idle_doorbells_.push_back(doorbell);
  if (queues_[ring].expired()) queues_.erase(ring);
  return true;
}

void Session::excuse(const hsa_queue_t* queue) {
  const std::lock_guard lock(mutex_);
  excused_.insert(queue);
}

void Session::note_use(const hsa_queue_t* queue) {
  if (const std::shared_lock lock(mutex_); excused_.contains(queue)) return;
  if (const std::lock_guard lock(mutex_); !excused_.insert(queue).second) return;
  context_.recorder.fail(
      "the program uses a queue that aqlprof did not see it create, so its kernels are not profiled. The HSA "
      "runtime may have a newer way to create queues than this aqlprof knows");
}

void Session::finish() {
  std::unordered_set<std::shared_ptr<Queue>> held;
  std::vector<Queue*> queues;
  {
    const std::shared_lock lock(mutex_);
    for (const auto& entry : fronts_) {
      if (held.insert(entry.second->queue()).second) queues.push_back(entry.second->queue().get());
    }
  }
  for (Queue* stuck : Queue::drain(queues)) stuck->cut_short();
  for (Agent& agent : agents_) {
    if (!agent.device) continue;
    // Never wait for the lock: a signal handler may call exit() in a thread that holds it.
    std::unique_lock lock(agent.device->mutex, std::defer_lock);
    for (int tries = 0; tries < 100 && !lock.try_lock(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (lock) agent.device->end_series();
  }
  copies.finish();
}

// Saved at once: the application may free its bytes long before the first trace.
void Session::code_object_loaded(hsa_executable_t executable, hsa_agent_t handle,
                                 hsa_loaded_code_object_t loaded) {
  const Agent* agent = find_agent(handle);
  if (agent == nullptr || !agent->device || !std::holds_alternative<records::Tracing>(agent->job->mode))
    return;
  const auto info = [&](hsa_ven_amd_loader_loaded_code_object_info_t attribute) {
    uint64_t value = 0;
    hsa_.loader.hsa_ven_amd_loader_loaded_code_object_get_info(loaded, attribute, &value);
    return value;
  };
  const records::CodeObject object{.id = context_.recorder.new_code_object_id(),
                                   .node = agent->identity.node,
                                   .address = info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE),
                                   .size = info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE)};
  // The runtime maps a file, so every code object is stored in memory.
  const std::string_view elf(
      reinterpret_cast<const char*>(
          info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE)),
      info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE));
  context_.traces.add_code_object(executable.handle, object, agent->identity.target, elf);
}

void Session::frozen(hsa_executable_t executable) {
  for (Agent& agent : agents_) {
    if (agent.device) agent.device->learn(executable);
  }
}

void Session::before_destroying(hsa_executable_t executable) {
  context_.traces.forget_executable(executable.handle);
  for (Agent& agent : agents_) {
    if (agent.device) agent.device->forget(executable);
  }
}

void Session::before_destroying_signal() {
  for (Agent& agent : agents_) {
    if (agent.device) agent.device->wait_for_completions();
  }
}

}  // namespace aqlprof::tool
