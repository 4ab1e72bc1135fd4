// The tool's functions in place of those that the interposer exports. Each calls the library's own too, where
// there is one, so that the program's profiler still sees it.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>

#include "profiler/tool/host/hip.h"
#include "profiler/tool/host/interposed_functions.h"
#include "profiler/tool/host/loaded.h"
#include "profiler/tool/host/wrapper.h"

namespace aqlprof::tool {
namespace {

#define AQLPROF_NAME(function) #function,
#define AQLPROF_ENUMERATOR(function) k_##function,
constexpr auto kReplacedNames = std::to_array<std::string_view>({AQLPROF_HIP_COMPILER_FUNCTIONS(
    AQLPROF_NAME) AQLPROF_ROCTX_FUNCTIONS(AQLPROF_NAME) AQLPROF_HIP_HOOK_FUNCTIONS(AQLPROF_NAME)});
enum Replaced : size_t {
  AQLPROF_HIP_COMPILER_FUNCTIONS(AQLPROF_ENUMERATOR) AQLPROF_ROCTX_FUNCTIONS(AQLPROF_ENUMERATOR)
      AQLPROF_HIP_HOOK_FUNCTIONS(AQLPROF_ENUMERATOR)
};

struct RealFunction {
  std::atomic<bool> known = false;
  std::atomic<void*> address = nullptr;
};
std::array<RealFunction, kReplacedNames.size()> real_functions;

void* real_address(size_t index) {
  RealFunction& real = real_functions[index];
  if (real.known.load(std::memory_order_acquire)) return real.address.load(std::memory_order_relaxed);
  const char* name = kReplacedNames[index].data();
  // The interposer comes before us, so this does not find its function.
  void* found = dlsym(RTLD_NEXT, name);
  if (found == nullptr) dlerror();
  for (const char* library : {"libamdhip64", "librocprofiler-sdk-roctx", "libroctx64"}) {
    if (found == nullptr) found = find_loaded(library, name);
  }
  if (found != nullptr) keep_loaded(found);
  real.address = found;
  real.known = true;
  return found;
}

// 0 if no library has the function.
template <typename Result, typename... Arguments>
Result call_real(Replaced index, Arguments... arguments) {
  const auto real = reinterpret_cast<Result (*)(Arguments...)>(real_address(index));
  return real != nullptr ? real(arguments...) : Result();
}

CallLog* call_log() {
  Context* context = current_context();
  return context != nullptr ? &context->calls : nullptr;
}

std::string_view message_of(const char* text) { return text != nullptr ? text : ""; }

void roctx_mark(const char* text) {
  call_real<void>(k_roctxMarkA, text);
  if (CallLog* log = call_log()) log->mark(message_of(text));
}

int roctx_push(const char* text) {
  const int level = call_real<int>(k_roctxRangePushA, text);
  CallLog* log = call_log();
  return log != nullptr ? log->push_range(message_of(text)) : level;
}

int roctx_pop() {
  CallLog* log = call_log();
  const int ours = log != nullptr ? log->pop_range() : -1;
  const int theirs = call_real<int>(k_roctxRangePop);
  return real_address(k_roctxRangePop) != nullptr ? theirs : ours;
}

uint64_t roctx_start(const char* text) {
  const auto id = call_real<uint64_t>(k_roctxRangeStartA, text);
  CallLog* log = call_log();
  return log != nullptr ? log->start_range(message_of(text), id) : id;
}

void roctx_stop(uint64_t id) {
  if (CallLog* log = call_log()) log->stop_range(id);
  call_real<void>(k_roctxRangeStop, id);
}

// Both are for the whole process, as in rocprofv3, and both are logged inside the region.
int roctx_pause(uint64_t thread) {
  const LoggedCall call(records::Domain::kMarkerControl, "roctxProfilerPause");
  if (CallLog* log = call_log()) log->gate.pause();
  return call_real<int>(k_roctxProfilerPause, thread);
}

int roctx_resume(uint64_t thread) {
  if (CallLog* log = call_log()) log->gate.resume();
  const LoggedCall call(records::Domain::kMarkerControl, "roctxProfilerResume");
  return call_real<int>(k_roctxProfilerResume, thread);
}

int roctx_thread_id(uint64_t* thread) {
  if (thread != nullptr) *thread = gettid();
  return call_real<int>(k_roctxGetThreadId, thread);
}

template <Replaced kIndex>
int register_old_hook(uint32_t id, void* function, void* argument) {
  give_up_old_hip_hooks();
  return call_real<int>(kIndex, id, function, argument);
}

// The functions from `kFirst` to `kLast`, which are only logged.
template <records::Domain kOf, Replaced kFirst, Replaced kLast>
struct LoggedList {
  static constexpr records::Domain kDomain = kOf;
  static constexpr size_t kWords = 10;
  static constexpr auto kNames = [] {
    std::array<std::string_view, kLast - kFirst + 1> names;
    std::copy_n(kReplacedNames.begin() + kFirst, names.size(), names.begin());
    return names;
  }();

  static void* next(size_t index) { return real_address(kFirst + index); }
  static void* wrapper(size_t index) { return Wrappers<LoggedList>::at(index - kFirst); }
};

using CompilerCalls =
    LoggedList<records::Domain::kHipCompiler, k___hipRegisterFatBinary, k___hipUnregisterFatBinary>;
using NamingCalls = LoggedList<records::Domain::kMarkerName, k_roctxNameOsThread, k_roctxNameHipStream>;

// A program that only links HIP is not to get a record file unless these calls are wanted.
void* compiler_call(size_t index) {
  const char* job_file = std::getenv(records::kJobVariable);
  bool wanted = false;
  try {
    wanted = job_file != nullptr &&
             std::ranges::count(records::read_job(job_file).host.domains, records::Domain::kHipCompiler) != 0;
  } catch (const std::exception&) {
    // It is reported if the runtime starts.
  }
  return wanted || real_address(index) == nullptr ? CompilerCalls::wrapper(index) : real_address(index);
}

void* replacement(size_t index) {
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  const std::pair<Replaced, void*> written_out[] = {
      {k_roctxMarkA, address(roctx_mark)},
      {k_roctxRangePushA, address(roctx_push)},
      {k_roctxRangePop, address(roctx_pop)},
      {k_roctxRangeStartA, address(roctx_start)},
      {k_roctxRangeStop, address(roctx_stop)},
      {k_roctxProfilerPause, address(roctx_pause)},
      {k_roctxProfilerResume, address(roctx_resume)},
      {k_roctxGetThreadId, address(roctx_thread_id)},
      {k_hipRegisterTracerCallback, address(register_other_hip_tracer)},
      {k_hipRegisterApiCallback, address(register_old_hook<k_hipRegisterApiCallback>)},
      {k_hipRegisterActivityCallback, address(register_old_hook<k_hipRegisterActivityCallback>)},
  };
  for (const auto& [replaced, function] : written_out) {
    if (replaced == index) return function;
  }
  return index <= k___hipUnregisterFatBinary ? compiler_call(index) : NamingCalls::wrapper(index);
}

// With the main program's handle, dlsym finds the interposer's own functions.
bool is_interposers(void* function) {
  Dl_info info{};
  return dladdr(function, &info) != 0 &&
         std::string_view(info.dli_fname).ends_with("libaqlprof-interposer.so");
}

}  // namespace
}  // namespace aqlprof::tool

void* aqlprof_tool_replace(const char* name, void* real) {
  using namespace aqlprof::tool;
  const size_t index = std::ranges::find(kReplacedNames, name) - kReplacedNames.begin();
  if (index == kReplacedNames.size() || is_finding_loaded()) return nullptr;
  if (real != nullptr && !is_interposers(real)) {
    keep_loaded(real);
    real_functions[index].address = real;
    real_functions[index].known = true;
  }
  return replacement(index);
}

void aqlprof_tool_flush() {
  using namespace aqlprof::tool;
  // A child of vfork shares its parent's memory.
  Context* context = opened_context;
  if (context == nullptr || context->pid != static_cast<uint32_t>(getpid())) return;
  context->calls.flush();
  if (Session* current = session) current->copies.harvest_all();
}
