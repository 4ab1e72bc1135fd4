// What the queues of one GPU share: its kernels, its probes and the right to run.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "profiler/records/job.h"
#include "profiler/tool/gpu_memory.h"
#include "profiler/tool/kernel_table.h"
#include "profiler/tool/probe.h"
#include "profiler/tool/trace_store.h"
#include "profiler/tool/turns.h"

namespace aqlprof::tool {

class Queue;

// What a process keeps about a GPU from one start of the runtime to the next.
struct History {
  LaunchCounts launches;
  uint64_t selected = 0;  // dispatches
};

// A dispatch, from its submission until it is recorded.
struct Launch {
  records::Dispatch record;
  const std::string* symbol = nullptr;
  ProbePool* probes = nullptr;  // null if it is only timed
  bool alone = false;
};

// What lasts as long as the process.
struct Context {
  Context(records::Job job_to_do, const records::Process& process)
      : job(std::move(job_to_do)), recorder(job.records, process), traces(recorder, job.trace_prefix) {}

  const records::Job job;
  Recorder recorder;
  TraceStore traces;
  std::map<uint32_t, History> histories;  // by node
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

  // Needs `mutex`.
  Launch describe(const hsa_kernel_dispatch_packet_t& packet, uint32_t queue);

  // For a dispatch that has run too long. False if that cannot be our doing, so nothing was said.
  bool report_stall(Queue* queue, const Launch& launch);

  void learn(hsa_executable_t executable);
  void forget(hsa_executable_t executable);

  // Decrements an application's signal, as the GPU would have done.
  void complete(hsa_signal_t signal, hsa_signal_t timed);

  // The runtime still uses a signal after it has changed the value. Call this before the signal is destroyed.
  void wait_for_completions() { const std::lock_guard lock(completing_); }

  const Runtime& hsa;
  Context& context;
  const hsa_agent_t agent;
  GpuMemory memory;

  // Guards the turns, the pools and the GPU's queues.
  std::mutex mutex;
  Turns<Queue> turns;

 private:
  void set_up_counters(const records::Counting& counting);
  std::string name_of(const std::string& symbol) const;

  const records::GpuJob& job_;
  History& history_;
  KernelTable kernels_;
  std::deque<ProbePool> pools_;  // one for each group of counters, or one for the trace
  std::mutex completing_;
};

}  // namespace aqlprof::tool
