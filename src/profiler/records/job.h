// What one pass must collect. The command writes it to a file, and the tool reads it in every process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "profiler/metrics/counter.h"
#include "profiler/metrics/counter_blocks.h"
#include "profiler/records/domain.h"
#include "profiler/records/kernel_filter.h"

namespace aqlprof::records {

// An aqlprofile_att_parameter_t.
struct TraceParameter {
  uint32_t name = 0;
  uint32_t value = 0;
};

// The ways to collect. In every one, all dispatches are timed.
struct Timing {};

struct Counting {
  // Each group fits in one pass. With several, they take turns, for `group_interval` selected dispatches
  // each. An empty one takes its turn too.
  std::vector<std::vector<metrics::Event>> groups;
};

struct Tracing {
  std::vector<TraceParameter> parameters;  // given to the library as they are
  // A trace starts at a selected dispatch and covers this many, whatever their kernels. 0 is as 1.
  uint32_t consecutive_kernels = 0;
};

// Counters over time (SPM).
struct Streaming {
  std::vector<metrics::Event> events;
  uint32_t interval = 0;  // in cycles
  bool of_reference_clock = false;
};

using Mode = std::variant<Timing, Counting, Tracing, Streaming>;

struct GpuJob {
  uint32_t node = 0;       // as HSA_AGENT_INFO_NODE: the logical node id
  std::string left_alone;  // if not empty, why the GPU's queues are not to be touched. The tool keeps quiet.
  metrics::Topology topology;  // for counters. `properties` is not used.
  Mode mode;
  uint32_t gpu_id = 0;  // the driver's id, for its profiler request; 0 to make none
};

// Collection is off for `delay`, and then on for `length`, both in nanoseconds.
struct Period {
  uint64_t delay = 0;
  uint64_t length = 0;
  uint64_t repeats = 1;  // 0 for ever
};

// What is followed on the host, and when anything is collected at all.
struct HostJob {
  std::vector<Domain> domains;  // of the spans to record
  bool copies = false;
  bool allocations = false;
  bool streams = false;         // dispatches get their stream and call, even if nothing above is asked for
  bool rename_kernels = false;  // after their thread's innermost range
  bool start_paused = false;    // until roctxProfilerResume
  bool nest_pauses = false;     // it takes as many resumes as there were pauses, and the other way round
  std::vector<Period> periods;  // one after another, from the start of each process; none for always

  // If not, HIP and ROCTx are left alone, and the program's own pauses have no effect.
  bool any() const {
    return !domains.empty() || copies || allocations || streams || rename_kernels || start_paused ||
           !periods.empty();
  }
};

struct Job {
  std::filesystem::path records;  // an existing folder, as an absolute path
  std::vector<GpuJob> gpus;       // one that is not listed is left alone, with a warning if it is used
  KernelFilter filter;            // which dispatches get counters or a trace; all are timed and recorded
  uint64_t group_interval = 1;
  bool serialise_all = false;  // dispatches that are not selected run alone too
  // DIR/NAME, absolute, in an existing folder, for NAME_<node>_shader_engine_<se>_<dispatch id>.att and
  // NAME_<target>_code_object_id_<id>.out. Later processes of a pass add _<pid>-<n> to NAME.
  std::filesystem::path trace_prefix;
  double stall_seconds = 5;  // after which a kernel that holds the GPU is named
  std::string name_server;   // NameServer::address(), which a filter that tests names needs
  HostJob host;
};

// Both throw std::exception, with the cause. The file is private to one build of aqlprof.
void write_job(const std::filesystem::path& file, const Job& job);
Job read_job(const std::filesystem::path& file);

// Names the job's file.
inline constexpr const char* kJobVariable = "AQLPROF_JOB";

// Adds the variables that attach the tool to those that a child is to get. Lists, such as LD_PRELOAD, go on
// from their value in `environment`, or else from our own. `library_dir` holds the folder `aqlprof`.
// The job must have been written.
void attach_tool(std::map<std::string, std::string>& environment, const std::filesystem::path& library_dir,
                 const std::filesystem::path& job_file);

}  // namespace aqlprof::records
