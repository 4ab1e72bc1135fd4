// What the tool's hooks share. None of it is destroyed at exit: the application's threads and exit handlers
// may use the runtime to the last.
#pragma once

#include <atomic>

#include "profiler/tool/session.h"

namespace aqlprof::tool {

inline constinit Runtime original;
inline constinit std::atomic<Session*> session = nullptr;
inline constinit std::atomic<Context*> opened_context = nullptr;

// Null, once it has said why, if the job cannot be read.
Context* open_context();

// Opened at the first need, which for ROCTx and HIP may come before the runtime starts.
inline Context* current_context() {
  Context* opened = opened_context.load(std::memory_order_acquire);
  return opened != nullptr ? opened : open_context();
}

// Each replaces functions in the table. They call on to `original`.
void hook_queues(const ApiTable& table);
void hook_signals(const ApiTable& table);
void hook_copies(const ApiTable& table);
void hook_allocations(const ApiTable& table);

// Last, since it wraps the others.
void hook_hsa_calls(const ApiTable& table, Context& context);

}  // namespace aqlprof::tool
