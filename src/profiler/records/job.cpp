#include "profiler/records/job.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <system_error>

#include "base/preload.h"
#include "profiler/records/codec.h"

namespace aqlprof::records {

template <>
inline constexpr auto kFields<metrics::Topology> =
    std::tuple{&metrics::Topology::target, &metrics::Topology::xcc_count, &metrics::Topology::se_count,
               &metrics::Topology::cu_count, &metrics::Topology::arrays_per_se};
template <>
inline constexpr auto kFields<TraceParameter> = std::tuple{&TraceParameter::name, &TraceParameter::value};
template <>
inline constexpr auto kFields<Timing> = std::tuple{};
template <>
inline constexpr auto kFields<Counting> = std::tuple{&Counting::groups};
template <>
inline constexpr auto kFields<Tracing> = std::tuple{&Tracing::parameters, &Tracing::consecutive_kernels};
template <>
inline constexpr auto kFields<Streaming> =
    std::tuple{&Streaming::events, &Streaming::interval, &Streaming::of_reference_clock};
template <>
inline constexpr auto kFields<GpuJob> =
    std::tuple{&GpuJob::node, &GpuJob::left_alone, &GpuJob::topology, &GpuJob::mode, &GpuJob::gpu_id};
template <>
inline constexpr auto kFields<Range> = std::tuple{&Range::first, &Range::last};
template <>
inline constexpr auto kFields<KernelFilter> =
    std::tuple{&KernelFilter::name_form,  &KernelFilter::include,  &KernelFilter::exclude,
               &KernelFilter::substrings, &KernelFilter::launches, &KernelFilter::dispatches};
template <>
inline constexpr auto kFields<Period> = std::tuple{&Period::delay, &Period::length, &Period::repeats};
template <>
inline constexpr auto kFields<HostJob> =
    std::tuple{&HostJob::domains,        &HostJob::copies,       &HostJob::allocations, &HostJob::streams,
               &HostJob::rename_kernels, &HostJob::start_paused, &HostJob::nest_pauses, &HostJob::periods};
template <>
inline constexpr auto kFields<Job> = std::tuple{&Job::records,        &Job::gpus,          &Job::filter,
                                                &Job::group_interval, &Job::serialise_all, &Job::trace_prefix,
                                                &Job::stall_seconds,  &Job::name_server,   &Job::host};

namespace {

constexpr std::string_view kJobMagic = "aqlprof job " AQLPROF_VERSION "\n";

void check(const Job& job) {
  if (job.group_interval == 0)
    throw std::invalid_argument("the interval of counter groups must be at least 1");
  if (job.filter.tests_names() && job.name_server.empty()) {
    throw std::invalid_argument("a filter that tests names needs a name server");
  }
}

// ROCR splits its list at spaces, and takes a backslash as an escape.
std::string escaped_for_rocr(const std::string& path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

void write_job(const std::filesystem::path& file, const Job& job) {
  check(job);
  std::string bytes(kJobMagic);
  Encoder(bytes).put(job);
  std::ofstream out(file, std::ios::binary);
  out << bytes;
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

Job read_job(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
  const std::string bytes(std::istreambuf_iterator<char>(in), {});
  if (!bytes.starts_with(kJobMagic)) {
    throw std::runtime_error(fmt::format("{} is not a job of aqlprof " AQLPROF_VERSION, file.string()));
  }
  Job job;
  try {
    Decoder(std::string_view(bytes).substr(kJobMagic.size())).get(job);
  } catch (const std::length_error& error) {
    throw std::runtime_error(fmt::format("{} is damaged: {}", file.string(), error.what()));
  }
  check(job);
  return job;
}

void attach_tool(std::map<std::string, std::string>& environment, const std::filesystem::path& library_dir,
                 const std::filesystem::path& job_file) {
  const std::filesystem::path tool = library_dir / "aqlprof/libaqlprof-tool.so";
  if (read_job(job_file).host.any())
    add_preload(environment, library_dir / "aqlprof/libaqlprof-interposer.so");
  // For programs that overwrite HSA_TOOLS_LIB, and for those that the interposer reaches first.
  add_preload(environment, tool);

  const char* inherited = std::getenv("HSA_TOOLS_LIB");
  std::string& tools =
      environment.try_emplace("HSA_TOOLS_LIB", inherited != nullptr ? inherited : "").first->second;
  tools += (tools.empty() ? "" : " ") + escaped_for_rocr(tool);
  // Otherwise ROCR loads no tool if the program has a profiler of its own, such as PyTorch's.
  environment["HSA_TOOLS_ROCPROFILER_V1_TOOLS"] = "1";
  environment[kJobVariable] = std::filesystem::absolute(job_file);
}

}  // namespace aqlprof::records
