// The tool's life in a process: its entry points, and what it does at a fork and at exit.
#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "profiler/tool/hooks.h"
#include "profiler/tool/host/hip.h"
#include "profiler/tool/host/loaded.h"
#include "profiler/tool/sanitizers.h"

namespace aqlprof::tool {
namespace {

constinit std::mutex opening;
bool cannot_open = false;
const HsaApiTable* attached_table = nullptr;
bool was_offered_a_runtime = false;

// Another library's constructor may call us before ours has run.
uint64_t process_start() {
  static const uint64_t start = boot_time();
  return start;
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

void hook_executables(CoreApiTable& core) {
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
}

void hook(const ApiTable& table, Context& context) {
  const records::HostJob& host = context.job.host;
  hook_executables(table.core());
  hook_queues(table);
  hook_signals(table);
  if (!host.any()) return;
  if (host.copies) hook_copies(table);
  // HSA's calls too must be seen from above the simulator's allocators.
  if (host.allocations || !host.domains.empty()) hook_allocations(table);
  follow_hip(context);
  // HIP may be loaded later, and then starts the runtime again.
  table.core().hsa_init_fn = [] {
    if (Context* current = current_context()) follow_hip(*current);
    return original.core.hsa_init_fn();
  };
  hook_hsa_calls(table, context);
}

Context* create_context(const std::string& refusal) {
  const char* job_file = std::getenv(records::kJobVariable);
  if (job_file == nullptr) throw std::runtime_error(fmt::format("{} is not set", records::kJobVariable));
  records::Job job = records::read_job(job_file);
  records::Process process{.pid = static_cast<uint32_t>(getpid()),
                           .parent_pid = static_cast<uint32_t>(getppid()),
                           .attach_time = boot_time(),
                           .refusal = refusal};
  std::ifstream arguments("/proc/self/cmdline");
  for (std::string argument; std::getline(arguments, argument, '\0');) process.command.push_back(argument);
  try {
    return new Context(std::move(job), process, process_start());
  } catch (const std::system_error& error) {
    // With no file there is no other way to fail the run, and no work has been done on a GPU yet.
    say(error.what());
    _exit(EXIT_FAILURE);
  }
}

Context* open_context_once(const std::string& refusal) {
  const std::lock_guard lock(opening);
  if (opened_context != nullptr || cannot_open) return opened_context;
  try {
    opened_context = create_context(refusal);
  } catch (const std::exception& error) {
    cannot_open = true;
    say(fmt::format("cannot attach: {}", error.what()));
  }
  return opened_context;
}

void refuse_runtime(const std::string& refusal) {
  if (Context* context = opened_context) return context->recorder.fail(refusal);
  say("cannot attach: " + refusal);
  open_context_once(refusal);
}

void finish_at_exit() {
  if (Session* current = session) current->finish();
  Context* context = opened_context;
  if (context == nullptr) return;
  context->calls.finish();
  for (auto& entry : context->histories) entry.second.lock.reset();
}

bool attach(HsaApiTable& raw_table) {
  was_offered_a_runtime = true;
  if (session != nullptr) {
    if (&raw_table != attached_table) {
      refuse_runtime("the program has started a second copy of the HSA runtime, which is not profiled");
    }
    return false;
  }

  std::optional<ApiTable> table;
  try {
    original = table.emplace(raw_table).runtime();
    round_runtime_allocations();
  } catch (const std::runtime_error& error) {
    refuse_runtime(error.what());
    return false;
  }
  Context* context = current_context();
  if (context == nullptr) return false;

  // Only now, so that it runs before the runtime's own handlers.
  [[maybe_unused]] static const int registered = std::atexit(finish_at_exit);
  session = new Session(original, *context);
  attached_table = &raw_table;
  hook(*table, *context);
  return true;
}

void detach() {
  const std::unique_ptr<Session> ending(session.exchange(nullptr));
  if (ending) ending->finish();
}

[[gnu::constructor]] void on_process_start() {
  process_start();
  // A child has neither our threads nor a usable runtime. If it starts one afresh, so do we.
  pthread_atfork([] { opening.lock(); }, [] { opening.unlock(); },
                 [] {
                   opening.unlock();
                   opened_context = nullptr;
                   session = nullptr;
                 });
}

[[gnu::destructor]] void on_process_end() {
  if (!was_offered_a_runtime && std::getenv(records::kJobVariable) != nullptr) {
    const auto get_info = reinterpret_cast<decltype(&hsa_system_get_info)>(
        find_loaded("libhsa-runtime64", "hsa_system_get_info"));
    if (uint16_t version = 0;
        get_info != nullptr && get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version) == HSA_STATUS_SUCCESS) {
      refuse_runtime(
          fmt::format("process {} started the HSA runtime, which did not load the tool, so its kernels are "
                      "not profiled. It may have changed HSA_TOOLS_LIB or HSA_TOOLS_ROCPROFILER_V1_TOOLS",
                      getpid()));
    }
  }
  if (Context* context = opened_context) context->calls.finish();
}

}  // namespace

Context* open_context() { return open_context_once(""); }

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
