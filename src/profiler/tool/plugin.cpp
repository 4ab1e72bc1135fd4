// The tool's boundary with the HSA runtime: its entry points, and the functions that it hooks.
#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>

#include "profiler/tool/session.h"

namespace aqlprof::tool {
namespace {

// Never destroyed at exit: the application's threads and exit handlers may use the runtime to the last.
Runtime original;
Context* context = nullptr;
std::atomic<Session*> session = nullptr;
const HsaApiTable* attached_table = nullptr;

Queue* find_queue(const hsa_queue_t* front) {
  const Session* current = session;
  return current != nullptr ? current->find_queue(front) : nullptr;
}

hsa_status_t queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                          void (*on_error)(hsa_status_t, hsa_queue_t*, void*), void* data,
                          uint32_t private_size, uint32_t group_size, hsa_queue_t** queue) {
  std::string failure;
  if (Session* current = session; current != nullptr && queue != nullptr) {
    try {
      *queue = current->create_queue(agent, {size, type, on_error, data, private_size, group_size});
      if (*queue != nullptr) return HSA_STATUS_SUCCESS;
    } catch (const std::runtime_error& error) {
      failure = error.what();
    }
  }
  // If this fails too, the request was at fault, and the application gets the runtime's own answer.
  const hsa_status_t status =
      original.core.hsa_queue_create_fn(agent, size, type, on_error, data, private_size, group_size, queue);
  if (status == HSA_STATUS_SUCCESS && !failure.empty()) {
    context->recorder.fail("a queue is not profiled: " + failure);
  }
  return status;
}

hsa_status_t queue_destroy(hsa_queue_t* queue) {
  Session* current = session;
  if (current != nullptr && current->destroy_queue(queue)) return HSA_STATUS_SUCCESS;
  return original.core.hsa_queue_destroy_fn(queue);
}

// A slot is free once we are done with its packet, and the runtime too: it clears the header only after it
// has handed the packet to us, and would wipe out one that another thread had put there meanwhile.
template <auto Function>
uint64_t load_read_index(const hsa_queue_t* front) {
  const uint64_t handed_over = (original.core.*Function)(front);
  const Queue* queue = find_queue(front);
  return queue != nullptr ? std::min(queue->read_index(), handed_over) : handed_over;
}

// Applies a setting to the queue that runs the packets, and to the front, which answers questions about it.
template <typename Apply, typename Front, typename... Arguments>
hsa_status_t apply_to_both(Apply apply, Front* front, Arguments... arguments) {
  if (Queue* queue = find_queue(front)) {
    const hsa_status_t status = apply(queue->hardware().get(), arguments...);
    if (static_cast<int>(status) >= HSA_STATUS_ERROR) return status;
  }
  return apply(front, arguments...);
}

hsa_status_t load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                    hsa_code_object_reader_t reader, const char* options,
                                    hsa_loaded_code_object_t* loaded) {
  hsa_loaded_code_object_t unwanted{};
  if (loaded == nullptr) loaded = &unwanted;
  const hsa_status_t status =
      original.core.hsa_executable_load_agent_code_object_fn(executable, agent, reader, options, loaded);
  if (Session* current = session; current != nullptr && status == HSA_STATUS_SUCCESS) {
    current->code_object_loaded(executable, agent, *loaded);
  }
  return status;
}

void hook(const ApiTable& table) {
  CoreApiTable& core = table.core();
  core.hsa_queue_create_fn = queue_create;
  core.hsa_queue_destroy_fn = queue_destroy;
  core.hsa_queue_load_read_index_relaxed_fn =
      load_read_index<&CoreApiTable::hsa_queue_load_read_index_relaxed_fn>;
  core.hsa_queue_load_read_index_scacquire_fn =
      load_read_index<&CoreApiTable::hsa_queue_load_read_index_scacquire_fn>;
  core.hsa_queue_inactivate_fn = [](hsa_queue_t* front) {
    if (Queue* queue = find_queue(front)) queue->stop();
    return apply_to_both(original.core.hsa_queue_inactivate_fn, front);
  };
  core.hsa_executable_load_agent_code_object_fn = load_agent_code_object;
  core.hsa_executable_freeze_fn = [](hsa_executable_t executable, const char* options) {
    const hsa_status_t status = original.core.hsa_executable_freeze_fn(executable, options);
    if (Session* current = session; current != nullptr && status == HSA_STATUS_SUCCESS)
      current->frozen(executable);
    return status;
  };
  core.hsa_executable_destroy_fn = [](hsa_executable_t executable) {
    if (Session* current = session) current->before_destroying(executable);
    return original.core.hsa_executable_destroy_fn(executable);
  };
  core.hsa_signal_destroy_fn = [](hsa_signal_t signal) {
    if (Session* current = session) current->before_destroying_signal();
    return original.core.hsa_signal_destroy_fn(signal);
  };

  AmdFunctions amd = original.amd;
  amd.queue_cu_set_mask = [](const hsa_queue_t* front, uint32_t bits, const uint32_t* mask) {
    return apply_to_both(original.amd.queue_cu_set_mask, front, bits, mask);
  };
  amd.queue_set_priority = [](hsa_queue_t* front, hsa_amd_queue_priority_t priority) {
    return apply_to_both(original.amd.queue_set_priority, front, priority);
  };
  table.set_amd(amd);
}

records::Process describe_process(std::string refusal) {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  records::Process process{.pid = static_cast<uint32_t>(getpid()),
                           .parent_pid = static_cast<uint32_t>(getppid()),
                           .attach_time = static_cast<uint64_t>(now.tv_sec * 1'000'000'000 + now.tv_nsec),
                           .refusal = std::move(refusal)};
  std::ifstream arguments("/proc/self/cmdline");
  for (std::string argument; std::getline(arguments, argument, '\0');) process.command.push_back(argument);
  return process;
}

void open_context(const records::Process& process) {
  const char* job_file = std::getenv(records::kJobVariable);
  if (job_file == nullptr) throw std::runtime_error(fmt::format("{} is not set", records::kJobVariable));
  records::Job job = records::read_job(job_file);
  try {
    context = new Context(std::move(job), process);
  } catch (const std::system_error& error) {
    // With no file there is no other way to fail the run, and no work has been done on a GPU yet.
    say(error.what());
    _exit(EXIT_FAILURE);
  }

  std::atexit([] {
    if (const Session* current = session) current->drain();
  });
  // A child has neither our threads nor a usable runtime. If it starts one afresh, so do we.
  pthread_atfork(nullptr, nullptr, [] {
    context = nullptr;
    session = nullptr;
  });
}

bool attach(HsaApiTable& raw_table) {
  if (session != nullptr) {
    if (&raw_table != attached_table) {
      context->recorder.fail(
          "the program has started a second copy of the HSA runtime, which is not profiled");
    }
    return false;
  }

  std::optional<ApiTable> table;
  std::string refusal;
  try {
    table.emplace(raw_table);
    original = table->runtime();
  } catch (const std::runtime_error& error) {
    refusal = error.what();
    say("cannot attach: " + refusal);
  }
  if (context == nullptr) open_context(describe_process(refusal));
  if (!refusal.empty()) return false;

  session = new Session(original, *context);
  attached_table = &raw_table;
  hook(*table);
  return true;
}

void detach() {
  const std::unique_ptr<Session> ending(session.exchange(nullptr));
  if (ending) ending->drain();
}

}  // namespace
}  // namespace aqlprof::tool

#pragma GCC visibility push(default)
extern "C" {

// By this symbol ROCR 5.3 and later find a tool that is preloaded, whatever HSA_TOOLS_LIB says.
extern const uint32_t HSA_AMD_TOOL_PRIORITY = 50;

bool OnLoad(HsaApiTable* table, uint64_t /*version*/, uint64_t /*failed_count*/,
            const char* const* /*failed*/) {
  try {
    return aqlprof::tool::attach(*table);
  } catch (const std::exception& error) {
    aqlprof::tool::say(fmt::format("cannot attach: {}", error.what()));
    return false;
  }
}

void OnUnload() { aqlprof::tool::detach(); }
}
#pragma GCC visibility pop
