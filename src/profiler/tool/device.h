// What the queues of one GPU share: its kernels, its probes and the right to run.
#pragma once

#include <bitset>
#include <deque>
#include <mutex>

#include "profiler/tool/context.h"
#include "profiler/tool/gpu_memory.h"
#include "profiler/tool/probe.h"
#include "profiler/tool/turns.h"

namespace aqlprof::tool {

class Queue;

// A dispatch, from its submission until it is recorded.
struct Launch {
  records::Dispatch record;  // its id is 0 if collection is paused
  const std::string* symbol = nullptr;
  ProbePool* probes = nullptr;  // null if it is only timed
  bool alone = false;
};

// A probe that has been opened. That of a thread trace may stay open for several dispatches.
struct OpenProbe {
  Probe* probe = nullptr;
  ProbePool* pool = nullptr;
  uint64_t first = 0;  // the dispatch
  uint32_t left = 0;   // dispatches that are still to join it
};

class Device {
 public:
  // Dispatches that one queue may have on the GPU. More save round trips to the host, but lengthen turns.
  static constexpr size_t kDepth = 16;

  Device(const Runtime& runtime, Context& shared, hsa_agent_t gpu, const records::GpuSeen& identity,
         const records::GpuJob& job);

  // Call once, before the first queue. If the library refuses, that is reported and dispatches are only
  // timed.
  void set_up_probes();
  bool has_probes() const { return !pools_.empty(); }

  // Whether some dispatches run alone, so that all must take turns.
  bool takes_turns() const { return has_probes() || context.job.serialise_all; }
  uint32_t dispatches_per_probe() const;

  // These need `mutex`.
  Launch describe(const Packet& dispatch, uint32_t queue, const Origin& origin);
  void check_format(const Packet& packet);

  // Stops a probe that no queue will stop in time. False, with an error, if that fails.
  bool close_aside(const Probe& probe);

  // Saves a trace that is still waiting for dispatches. Needs `mutex`.
  void end_series();

  // For a dispatch that has run too long. False if that cannot be our doing, so nothing was said.
  bool report_stall(const Launch& launch, size_t waiting);

  void learn(hsa_executable_t executable);
  void forget(hsa_executable_t executable);

  // Not so for a signal in device memory, where the host's read and write would not be one step.
  bool can_complete(hsa_signal_t signal) const;

  // Decrements an application's signal, as the GPU would have done.
  void complete(hsa_signal_t signal, uint64_t start_tick, uint64_t end_tick);

  // The runtime still uses a signal after it has changed the value. Call this before the signal is destroyed.
  void wait_for_completions() { const std::lock_guard lock(completing_); }

  const Runtime& hsa;
  Context& context;
  const hsa_agent_t agent;
  GpuMemory memory;

  // Guards what follows, the pools and the GPU's queues.
  std::mutex mutex;
  Turns<Queue> turns;
  OpenProbe series;  // with no probe, unless one is open between dispatches
  Queue* last_used = nullptr;

 private:
  aqlprofile_agent_handle_t register_agent() const;
  void set_up_counters(const records::Counting& counting);
  void lock_gpu();
  std::string name_of(const std::string& symbol) const;

  const records::GpuJob& job_;
  History& history_;
  KernelTable kernels_;
  std::deque<ProbePool> pools_;  // one for each group of counters, or one for the trace
  std::bitset<256> unknown_formats_;
  std::mutex completing_;
};

}  // namespace aqlprof::tool
