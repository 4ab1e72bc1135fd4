// What lasts as long as the process, however often the runtime is started.
#pragma once

#include <map>
#include <optional>

#include "profiler/records/job.h"
#include "profiler/tool/device_lock.h"
#include "profiler/tool/host/call_log.h"
#include "profiler/tool/kernel_table.h"
#include "profiler/tool/trace_store.h"

namespace aqlprof::tool {

// Of one GPU.
struct History {
  LaunchCounts launches;
  uint64_t selected = 0;  // dispatches
  std::optional<DeviceLock> lock;
};

struct Context {
  Context(records::Job job_to_do, const records::Process& process, uint64_t process_start = 0)
      : job(std::move(job_to_do)),
        pid(process.pid),
        recorder(job.records, process),
        traces(recorder, job.trace_prefix),
        calls(recorder, job.host, process_start) {}

  const records::Job job;
  const uint32_t pid;
  Recorder recorder;
  TraceStore traces;
  CallLog calls;
  std::map<uint32_t, History> histories;  // by node
};

}  // namespace aqlprof::tool
