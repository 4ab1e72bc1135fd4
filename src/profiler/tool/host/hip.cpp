#include "profiler/tool/host/hip.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "profiler/tool/hooks.h"
#include "profiler/tool/host/hip_arguments.h"
#include "profiler/tool/host/hip_objects.h"
#include "profiler/tool/host/loaded.h"

namespace aqlprof::tool {
namespace {

constexpr const char* kHipLibrary = "libamdhip64";
constexpr uint32_t kHipApiDomain = 3;
constexpr uint32_t kMostHipFunctions = 1024;

constexpr std::string_view kHip5 = "libamdhip64.so.5";
constexpr size_t kOldHipDataBytes = 832;

// A call's data starts with a correlation id and a phase, and goes on with a union of all argument lists. The
// device's properties set its size, and the two hooks follow it.
struct HipLayout {
  std::string_view soname;
  std::string_view properties;  // the newest function that gives them: each size has its own
  std::string_view since;       // a function that earlier releases of that soname lack
  size_t hooks_offset;
};
constexpr HipLayout kHipLayouts[] = {
    {kHip5, "hipGetDeviceProperties", "hipArrayGetInfo", 856},
    {"libamdhip64.so.6", "hipGetDevicePropertiesR0600", "hipLaunchKernel", 1536},
    {"libamdhip64.so.7", "hipGetDevicePropertiesR0600", "hipLaunchKernel", 1536},
};

using HipHook = void (*)(uint32_t id, void* data);
struct HipHooks {
  HipHook enter = nullptr;
  HipHook leave = nullptr;
};

struct HipFunction {
  HipArguments arguments;
  records::Domain domain = records::Domain::kHipRuntime;
};

struct Hip {
  std::array<HipFunction, kMostHipFunctions> functions;  // by id
  size_t hooks_offset = 0;
  HipObjects objects;
};

constinit std::mutex hip_mutex;
bool hip_was_found = false;
bool old_hooks_given_up = false;
bool has_old_hooks = false;
Hip* hip = nullptr;
std::atomic<HipTracer> other_tracer = nullptr;
thread_local HipHooks other_hooks;

template <typename T>
T field_at(const void* data, size_t offset) {
  T value{};
  if (offset != 0) std::memcpy(&value, static_cast<const char*>(data) + offset, sizeof value);
  return value;
}

void enter_hip_call(uint32_t id, const void* data, void* keepsake) {
  Context* context = current_context();
  if (context == nullptr) return;
  const HipFunction& function = hip->functions[id];
  const auto unregistered = [&](size_t offset) -> const void* {
    const auto address = field_at<uint64_t>(data, offset);
    return address == 0 || hip->objects.is_registered(address) ? nullptr
                                                               : reinterpret_cast<const void*>(address);
  };
  const CallArguments arguments{
      hip->objects.stream_number(field_at<uint64_t>(data, function.arguments.stream)),
      unregistered(function.arguments.source), unregistered(function.arguments.destination)};
  context->calls.enter(function.domain, function.arguments.function, arguments, keepsake);
}

void* leave_hip_call(uint32_t id, const void* data) {
  const auto first = [&] { return field_at<uint64_t>(data, HipArguments::kFirst); };
  switch (hip->functions[id].arguments.effect) {
    case HipArguments::kCreatesStream:
      if (first() != 0) hip->objects.add_stream(*reinterpret_cast<const uint64_t*>(first()));
      break;
    case HipArguments::kDestroysStream:
      hip->objects.remove_stream(first());
      break;
    case HipArguments::kRegistersMemory:
      hip->objects.add_memory(first(), field_at<uint64_t>(data, HipArguments::kSecond));
      break;
    case HipArguments::kUnregistersMemory:
      hip->objects.remove_memory(first());
      break;
    case HipArguments::kNone:
      break;
  }
  Context* context = opened_context.load(std::memory_order_acquire);
  return context != nullptr ? context->calls.leave() : nullptr;
}

// 0 says that the call is to be traced. HIP then fills in its arguments, and calls the hooks.
int trace_hip_activity(uint32_t domain, uint32_t id, void* data) {
  const HipTracer other = other_tracer.load(std::memory_order_acquire);
  const int answer = other != nullptr ? other(domain, id, data) : -1;
  if (domain != kHipApiDomain || id >= kMostHipFunctions ||
      opened_context.load(std::memory_order_relaxed) == nullptr)
    return answer;

  auto& hooks = *reinterpret_cast<HipHooks*>(static_cast<char*>(data) + hip->hooks_offset);
  if (answer != 0) {
    *static_cast<uint64_t*>(data) = 0;  // no correlation id, so that HIP tracks no activity
    hooks = {[](uint32_t function, void* call) { enter_hip_call(function, call, nullptr); },
             [](uint32_t function, void* call) { leave_hip_call(function, call); }};
    return 0;
  }
  other_hooks = hooks;
  hooks.enter = [](uint32_t function, void* call) {
    const HipHooks others = other_hooks;
    if (others.enter != nullptr) others.enter(function, call);
    enter_hip_call(function, call, reinterpret_cast<void*>(others.leave));
  };
  hooks.leave = [](uint32_t function, void* call) {
    if (const auto others = reinterpret_cast<HipHook>(leave_hip_call(function, call))) others(function, call);
  };
  return 0;
}

// HIP 5.2 asks the tracer for room for a call's data, and calls again, with `is_end` set, to give it back.
void* lend_call_data(uint32_t /*id*/, void* /*record*/, void* /*data*/, void* is_end) {
  struct Loan {
    Loan* outer;
    std::array<uint64_t, kOldHipDataBytes / sizeof(uint64_t)> data;
  };
  // Only a call within a call allocates.
  thread_local struct {
    Loan* innermost;
    Loan outermost;
  } loans;
  if (is_end != nullptr) {
    Loan* const ended = loans.innermost;
    if (ended != nullptr) loans.innermost = ended->outer;
    if (loans.innermost != nullptr) delete ended;
    return nullptr;
  }
  Loan* const loan = loans.innermost == nullptr ? &loans.outermost : new Loan;
  loan->outer = std::exchange(loans.innermost, loan);
  loan->data[0] = loan->data[1] = 0;
  return loan->data.data();
}

void trace_old_hip_call(uint32_t /*domain*/, uint32_t id, const void* data, void* /*argument*/) {
  constexpr size_t kPhase = 8;
  if (data == nullptr) return;
  if (field_at<uint32_t>(data, kPhase) == 0) return enter_hip_call(id, data, nullptr);
  leave_hip_call(id, data);
}

template <typename Function>
Function* hip_function(const char* name) {
  return reinterpret_cast<Function*>(find_loaded(kHipLibrary, name));
}

using HipNames = std::vector<std::string_view>;  // by id

HipNames hip_names() {
  auto* const name_of = hip_function<const char*(uint32_t)>("hipApiName");
  HipNames names;
  for (uint32_t id = 0; name_of != nullptr && id < kMostHipFunctions; ++id) names.emplace_back(name_of(id));
  return names;
}

// Null if it is not known. A wrong offset would overwrite the program's stack.
const HipLayout* layout_of(std::string_view soname, const HipNames& names) {
  std::string_view properties;
  for (const std::string_view name : names) {
    if (name.starts_with("hipGetDeviceProperties")) properties = std::max(properties, name);
  }
  const auto* found = std::ranges::find(kHipLayouts, soname, &HipLayout::soname);
  const bool fits = found != std::end(kHipLayouts) && found->properties == properties &&
                    std::ranges::count(names, found->since) != 0;
  return fits ? found : nullptr;
}

void learn_hip_functions(std::string_view soname, const HipNames& names) {
  hip = new Hip;
  for (size_t id = 0; id < names.size(); ++id) {
    HipFunction& function = hip->functions[id];
    function = {
        {names[id]},
        names[id].starts_with("__hip") ? records::Domain::kHipCompiler : records::Domain::kHipRuntime};
    const auto look_in = [&](std::span<const HipArguments> table) {
      const auto known = std::ranges::find(table, names[id], &HipArguments::function);
      if (known != table.end()) function.arguments = *known;
    };
    look_in(kHipArguments);
    if (soname == kHip5) look_in(kHip5Arguments);
  }
}

void warn_of_lost_hooks(Context& context) {
  context.recorder.warn(
      "the program's own profiler has taken the hooks of HIP 5.2, which cannot be shared, so HIP calls are "
      "not traced from here on");
}

}  // namespace

void follow_hip(Context& context) {
  const std::lock_guard lock(hip_mutex);
  const std::string soname = hip_was_found ? "" : soname_of_loaded(kHipLibrary);
  if (soname.empty()) return;
  hip_was_found = true;

  using Register = int(uint32_t, void*, void*);
  auto* const register_tracer = hip_function<void(HipTracer)>("hipRegisterTracerCallback");
  auto* const register_call = hip_function<Register>("hipRegisterApiCallback");
  auto* const register_activity = hip_function<Register>("hipRegisterActivityCallback");
  const HipNames names = hip_names();
  if (const HipLayout* layout = layout_of(soname, names); layout != nullptr && register_tracer != nullptr) {
    learn_hip_functions(soname, names);
    hip->hooks_offset = layout->hooks_offset;
    register_tracer(trace_hip_activity);
  } else if (!names.empty() && register_tracer == nullptr && register_call != nullptr &&
             register_activity != nullptr && soname == kHip5) {
    if (old_hooks_given_up) return warn_of_lost_hooks(context);
    learn_hip_functions(soname, names);
    has_old_hooks = true;
    for (uint32_t id = 1;
         id < kMostHipFunctions && register_activity(id, reinterpret_cast<void*>(lend_call_data), hip) == 0;
         ++id) {
      register_call(id, reinterpret_cast<void*>(trace_old_hip_call), nullptr);
    }
  } else {
    context.recorder.warn(fmt::format(
        "HIP calls and streams are not traced: aqlprof knows the hooks of HIP 5.2, 5.6, 5.7, 6 and 7, and "
        "not those of this {}",
        soname));
  }
}

void register_other_hip_tracer(HipTracer tracer) {
  const std::lock_guard lock(hip_mutex);
  other_tracer = tracer;
  auto* const register_tracer = hip_function<void(HipTracer)>("hipRegisterTracerCallback");
  if (hip == nullptr && register_tracer != nullptr) register_tracer(tracer);
}

void give_up_old_hip_hooks() {
  const std::lock_guard lock(hip_mutex);
  if (std::exchange(old_hooks_given_up, true) || !has_old_hooks) return;
  // Half of ours beside half of theirs would give neither side its data.
  for (const char* name : {"hipRemoveApiCallback", "hipRemoveActivityCallback"}) {
    auto* const remove = hip_function<int(uint32_t)>(name);
    for (uint32_t id = 1; remove != nullptr && id < kMostHipFunctions && remove(id) == 0;) ++id;
  }
  if (Context* context = opened_context) warn_of_lost_hooks(*context);
}

}  // namespace aqlprof::tool
