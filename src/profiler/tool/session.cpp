#include "profiler/tool/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace aqlprof::tool {

Session::Session(const Runtime& hsa, Context& context) : hsa_(hsa), context_(context) {
  for_each<hsa_agent_t>(hsa.core.hsa_iterate_agents_fn, [this](hsa_agent_t agent) {
    hsa_device_type_t type{};
    hsa_.core.hsa_agent_get_info_fn(agent, HSA_AGENT_INFO_DEVICE, &type);
    if (type == HSA_DEVICE_TYPE_GPU) add_gpu(agent);
  });
}

void Session::add_gpu(hsa_agent_t handle) {
  Agent& agent = agents_.emplace_back();
  agent.handle = handle;
  std::array<char, 65> name{};
  hsa_.core.hsa_agent_get_info_fn(handle, HSA_AGENT_INFO_NAME, name.data());
  hsa_.core.hsa_agent_get_info_fn(handle, HSA_AGENT_INFO_NODE, &agent.identity.node);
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

hsa_queue_t* Session::create_queue(hsa_agent_t handle, const QueueRequest& request) {
  Agent* agent = find_agent(handle);
  if (agent == nullptr) return nullptr;
  {
    const std::lock_guard lock(agent->preparing);
    if (!agent->prepared) prepare(*agent);
    agent->prepared = true;
  }
  if (!agent->device) return nullptr;

  auto proxy = std::make_unique<Proxy>(*agent->device, request);
  if (agent->enable) {
    const std::lock_guard lock(agent->device->mutex);
    proxy->queue().hardware().write({&agent->enable->packet(), 1});
  }
  hsa_queue_t* front = proxy->front();
  const std::lock_guard lock(mutex_);
  proxies_[front] = std::move(proxy);
  return front;
}

Queue* Session::find_queue(const hsa_queue_t* front) const {
  const std::shared_lock lock(mutex_);
  const auto found = proxies_.find(front);
  return found != proxies_.end() ? &found->second->queue() : nullptr;
}

bool Session::destroy_queue(const hsa_queue_t* front) {
  std::unique_lock lock(mutex_);
  const auto taken = proxies_.extract(front);
  lock.unlock();
  if (taken) taken.mapped()->queue().drain();
  return !taken.empty();
}

void Session::drain() const {
  const std::shared_lock lock(mutex_);
  for (const auto& entry : proxies_) entry.second->queue().drain();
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
