#include "profiler/tool/host/hip.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "profiler/tool/hooks.h"
#include "profiler/tool/host/hip_arguments.h"
#include "profiler/tool/host/hip_objects.h"
#include "profiler/tool/host/loaded.h"

namespace aqlprof::tool {
namespace {

constexpr const char* kHipLibrary = "libamdhip64";
constexpr uint32_t kHipApiDomain = 3;
constexpr uint32_t kMostHipFunctions = 1024;

// A call's data starts with a correlation id and a phase, and goes on with a union of all argument lists.
// In HIP 6 and 7 the device's properties set its size, and two hooks follow it.
constexpr size_t kHipHooksOffset = 1536;
constexpr size_t kOldHipDataBytes = 832;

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

  auto& hooks = *reinterpret_cast<HipHooks*>(static_cast<char*>(data) + kHipHooksOffset);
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
  thread_local Loan* innermost = nullptr;
  if (is_end != nullptr) {
    if (innermost != nullptr) delete std::exchange(innermost, innermost->outer);
    return nullptr;
  }
  auto* loan = new Loan;
  loan->outer = std::exchange(innermost, loan);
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

void learn_hip_functions(const char* (*name_of)(uint32_t)) {
  hip = new Hip;
  for (uint32_t id = 0; id < kMostHipFunctions; ++id) {
    const std::string_view name = name_of(id);
    const auto* known = std::ranges::find(kHipArguments, name, &HipArguments::function);
    hip->functions[id] = {
        known != std::end(kHipArguments) ? *known : HipArguments{name},
        name.starts_with("__hip") ? records::Domain::kHipCompiler : records::Domain::kHipRuntime};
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
  auto* const name_of = hip_was_found ? nullptr : hip_function<const char*(uint32_t)>("hipApiName");
  const std::string soname = hip_was_found ? "" : soname_of_loaded(kHipLibrary);
  if (soname.empty()) return;
  hip_was_found = true;

  using Register = int(uint32_t, void*, void*);
  auto* const register_tracer = hip_function<void(HipTracer)>("hipRegisterTracerCallback");
  auto* const register_call = hip_function<Register>("hipRegisterApiCallback");
  auto* const register_activity = hip_function<Register>("hipRegisterActivityCallback");
  if (name_of != nullptr && register_tracer != nullptr &&
      (soname == "libamdhip64.so.6" || soname == "libamdhip64.so.7")) {
    learn_hip_functions(name_of);
    register_tracer(trace_hip_activity);
  } else if (name_of != nullptr && register_tracer == nullptr && register_call != nullptr &&
             register_activity != nullptr && soname == "libamdhip64.so.5") {
    if (old_hooks_given_up) return warn_of_lost_hooks(context);
    learn_hip_functions(name_of);
    has_old_hooks = true;
    for (uint32_t id = 1;
         id < kMostHipFunctions && register_activity(id, reinterpret_cast<void*>(lend_call_data), hip) == 0;
         ++id) {
      register_call(id, reinterpret_cast<void*>(trace_old_hip_call), nullptr);
    }
  } else {
    context.recorder.warn(
        fmt::format("HIP calls and streams are not traced: aqlprof knows the hooks of HIP 5.2, 6 and 7, and "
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
