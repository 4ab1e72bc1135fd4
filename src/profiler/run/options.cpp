#include "profiler/run/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/escape.h"
#include "base/parse.h"
#include "base/words.h"

namespace aqlprof::run {
namespace {

using enum Shape;

constexpr OptionSpec left_out(std::string_view key, std::string_view flags, Shape shape = kTruth) {
  return {key, flags, shape, {}, {}, Support::kLeftOut};
}

constexpr OptionSpec unlisted(std::string_view key, std::string_view flags, Shape shape,
                              std::string_view same_as = {}) {
  return {key, flags, shape, {}, {}, Support::kUnlisted, same_as};
}

constexpr OptionSpec no_effect(std::string_view key, std::string_view flags, Shape shape = kValue) {
  return {key, flags, shape, {}, {}, Support::kNoEffect};
}

constexpr OptionSpec kSpecs[] = {
    {"list_avail", "-L,--list-avail", kTruth, "List the GPUs' counters"},
    {"pmc", "--pmc", kList,
     "Counters and metrics: NAME, NAME[INSTANCE], NAME:device=GPU, PATTERN* or NAME=FORMULA", "NAME..."},
    {"set", "--set", kList, "Counters for `aqlprof analyze`: overview, memory, compute, lds, roofline, full",
     "NAME..."},
    {"rules", "--rules", kList, "More sets, in a file of rules", "FILE..."},
    {"pmc_groups", "", kList},
    {"pmc_group_interval", "", kValue},
    {"extra_counters", "-E,--extra-counters", kList, "More definitions, in rocprofv3's YAML", "FILE..."},
    {"kernel_trace", "--kernel-trace", kTruth, "Write the time and launch of every dispatch"},
    {"stats", "--stats", kTruth, "Write time statistics per kernel"},
    {"summary", "-S,--summary", kTruth, "Print time statistics of all that is traced, in one table"},
    {"summary_per_domain", "-D,--summary-per-domain", kTruth, "Print them in a table for each domain"},
    {"summary_groups", "--summary-groups", kList, "And for the domains that match: 'HIP_API|MEMORY_COPY'",
     "REGEX..."},
    {"summary_units", "-u,--summary-units", kValue, "sec, msec, usec or nsec [nsec]", "UNIT"},
    {"summary_output_file", "--summary-output-file", kValue, "stderr, stdout, or a file's name [stderr]",
     "NAME"},

    {"sys_trace", "-s,--sys-trace", kTruth, "Trace kernels, copies, allocations, ranges and all calls"},
    {"runtime_trace", "-r,--runtime-trace", kTruth, "The same, but of calls only those of HIP's runtime"},
    {"hip_trace", "--hip-trace", kTruth, "Trace both kinds of HIP's calls"},
    {"hip_runtime_trace", "--hip-runtime-trace", kTruth, "Trace the hip* calls"},
    {"hip_compiler_trace", "--hip-compiler-trace", kTruth, "Trace the __hip* calls"},
    {"hsa_trace", "--hsa-trace", kTruth, "Trace all four kinds of HSA's calls"},
    {"hsa_core_trace", "--hsa-core-trace", kTruth, "Trace HSA's core calls"},
    {"hsa_amd_trace", "--hsa-amd-trace", kTruth, "Trace the hsa_amd_* calls"},
    {"hsa_image_trace", "--hsa-image-trace", kTruth, "Trace HSA's calls for images"},
    {"hsa_finalizer_trace", "--hsa-finalizer-trace", kTruth, "Trace the calls of HSA's finalizer"},
    {"marker_trace", "--marker-trace", kTruth, "Trace ROCTx marks and ranges"},
    {"kokkos_trace", "--kokkos-trace", kTruth,
     "Trace Kokkos's labels as ranges, and name kernels after them"},
    {"memory_copy_trace", "--memory-copy-trace", kTruth, "Trace copies"},
    {"memory_allocation_trace", "--memory-allocation-trace", kTruth, "Trace allocations"},
    {"kernel_rename", "--kernel-rename", kTruth, "Name each kernel after its innermost ROCTx range"},
    {"selected_regions", "--selected-regions", kTruth, "Collect nothing until roctxProfilerResume"},
    {"selected_regions_ref_count", "--selected-regions-ref-count", kTruth, "Let pauses and resumes nest"},
    {"collection_period", "-P,--collection-period", kList, "Collect only in these periods",
     "DELAY:LENGTH:REPEATS..."},
    {"collection_period_unit", "--collection-period-unit", kValue, "hour, min, sec, msec, usec or nsec [sec]",
     "UNIT"},

    {"output_directory", "-d,--output-directory", kValue, "Folder for the results [.]", "DIR"},
    {"output_file", "-o,--output-file", kValue, "Start of the files' names [%hostname%/%pid%]", "NAME"},
    {"output_format", "-f,--output-format", kList, "csv, json, rocpd, timeline, pftrace, html [csv]",
     "FORMAT..."},
    {"output_config", "--output-config", kTruth, "Write the options as a file that -i takes"},
    {"minimum_output_data", "--minimum-output-data", kValue, "Write no files for less data than this [0]",
     "KIB"},
    {"mangled_kernels", "-M,--mangled-kernels", kTruth, "Leave kernel names mangled"},
    {"truncate_kernels", "-T,--truncate-kernels", kTruth, "Cut kernel names down to the function's name"},
    {"agent_index", "-A,--agent-index", kValue, "absolute, relative or type-relative [relative]", "KIND"},

    {"kernel_include_regex", "--kernel-include-regex", kValue, "Profile only kernels that match", "REGEX"},
    {"kernel_exclude_regex", "--kernel-exclude-regex", kValue, "Leave out kernels that match", "REGEX"},
    {"kernel_iteration_range", "--kernel-iteration-range", kList,
     "Profile these launches of each kernel, from 1: 3, 1-4, [1,2,[5-8]]", "RANGE..."},
    // The filters of rocprof's text files.
    {"range", "", kValue},
    {"gpu", "", kList},
    {"kernel", "", kList},

    {"advanced_thread_trace", "--att,--advanced-thread-trace", kTruth, "Record thread traces"},
    {"att_target_cu", "--att-target-cu", kValue,
     "Compute unit (RDNA: WGP) to trace in detail [1, or an active one]", "N"},
    {"att_shader_engine_mask", "--att-shader-engine-mask", kValue, "Engines to trace [0x1]", "MASK"},
    {"att_simd_select", "--att-simd-select", kValue, "gfx9: a mask of SIMDs; later: a SIMD [0xF]", "N"},
    {"att_buffer_size", "--att-buffer-size", kValue, "Size of the trace buffer [256M]", "BYTES"},
    {"att_consecutive_kernels", "--att-consecutive-kernels", kValue, "Make one trace of this many dispatches",
     "N"},
    {"att_gpu_index", "--att-gpu-index", kList, "GPUs to trace [all]", "GPU..."},
    {"att_serialize_all", "--att-serialize-all", kTruth, "Also run untraced kernels one at a time"},
    {"att_perfcounters", "--att-perfcounters", kList, "gfx9: SQ counters to put in the trace",
     "NAME[:SIMDS]..."},
    {"att_perfcounter_ctrl", "--att-perfcounter-ctrl", kValue, "gfx9: their period, 1 to 32 [8]", "N"},
    {"att_perfcounter_target_only", "--att-perfcounter-target-only", kTruth,
     "gfx9: sample them on the target unit alone"},
    {"att_activity", "--att-activity", kValue, "gfx9: trace activity counters with period 1 to 16", "N"},

    {"spm", "--spm", kList, "Basic counters to sample over time, during each kernel", "NAME..."},
    {"spm_sample_interval", "--spm-sample-interval", kValue, "Cycles between their samples [8192]", "N"},
    {"spm_sample_interval_unit", "--spm-sample-interval-unit", kValue,
     "sclk_cycles or refclk_cycles [sclk_cycles]", "UNIT"},
    {"spm_beta_enabled", "--spm-beta-enabled", kTruth, "Accepted, and not needed"},

    {"preload", "--preload", kList, "Libraries to put first in the program's LD_PRELOAD", "LIBRARY..."},

    {"profile_mpi_ranks", "--profile-mpi-ranks", kList, "Profile only these ranks: 0-3,8", "RANGE..."},
    {"mpi_world_rank_variable", "--mpi-world-rank-variable", kValue, "The variable that holds the rank",
     "NAME"},
    {"mpi_world_size_variable", "--mpi-world-size-variable", kValue, "And the number of ranks", "NAME"},

    unlisted("att", "", kTruth, "advanced_thread_trace"),
    unlisted("list_metrics", "", kTruth, "list_avail"),
    unlisted("hsa_finalize_trace", "", kTruth, "hsa_finalizer_trace"),
    unlisted("replay_mode", "--replay-mode", kValue),
    unlisted("echo", "--echo", kTruth),
    {"pid", "-p,--pid,--attach", kList, {}, {}, Support::kRefused},

    // rocprof's.
    unlisted("basenames", "--basenames", kTruth, "truncate_kernels"),
    unlisted("list_basic", "--list-basic,--list-derived,--list-counters", kTruth, "list_avail"),
    no_effect("timestamp", "--timestamp", kTruth),
    no_effect("temporary_directory", "-t"),
    no_effect("ctx_wait", "--ctx-wait", kTruth),
    no_effect("ctx_limit", "--ctx-limit"),
    no_effect("heartbeat", "--heartbeat"),
    no_effect("obj_tracking", "--obj-tracking", kTruth),
    no_effect("flush_rate", "--flush-rate"),
    no_effect("verbose", "--verbose", kTruth),
    no_effect("cmd_qts", "--cmd-qts", kTruth),
    no_effect("merge_traces", "--merge-traces", kTruth),
    left_out("metric_file", "-m", kValue),
    unlisted("roctx_trace", "--roctx-trace", kTruth, "marker_trace"),
    unlisted("roctx_rename", "--roctx-rename", kTruth, "kernel_rename"),
    left_out("trace_start", "--trace-start", kValue),
    left_out("trace_period", "--trace-period", kValue),
    left_out("parallel_kernels", "--parallel-kernels", kTruth),

    // rocprofv3's.
    no_effect("process_sync", "--process-sync", kTruth),
    no_effect("attach_duration_msec", "--attach-duration-msec"),
    no_effect("attach_children", "--attach-children", kTruth),
    no_effect("attach_sync_output", "--attach-sync-output", kTruth),
    no_effect("att_library_path", "--att-library-path", kList),
    no_effect("log_level", "--log-level"),
    no_effect("disable_signal_handlers", "--disable-signal-handlers", kAnyList),
    no_effect("group_by_queue", "--group-by-queue", kTruth),
    no_effect("kernel_replay_beta_enabled", "--kernel-replay-beta-enabled", kTruth),
    no_effect("att_resource_mode", "--att-resource-mode"),
    no_effect("perfetto_backend", "--perfetto-backend"),
    no_effect("perfetto_buffer_size", "--perfetto-buffer-size"),
    no_effect("perfetto_buffer_fill_policy", "--perfetto-buffer-fill-policy"),
    no_effect("perfetto_shmem_size_hint", "--perfetto-shmem-size-hint"),
    no_effect("readlink", "--readlink", kTruth),
    no_effect("realpath", "--realpath", kTruth),
    no_effect("suppress_marker_preload", "--suppress-marker-preload", kTruth),
    no_effect("rocm_root", "--rocm-root"),
    no_effect("sdk_soversion", "--sdk-soversion"),
    no_effect("sdk_version", "--sdk-version"),

    left_out("scratch_memory_trace", "--scratch-memory-trace"),
    left_out("rccl_trace", "--rccl-trace"),
    left_out("rocdecode_trace", "--rocdecode-trace"),
    left_out("rocjpeg_trace", "--rocjpeg-trace"),
    left_out("rocshmem_trace", "--rocshmem-trace"),
    left_out("hipfile_trace", "--hipfile-trace"),
    left_out("hip_graph_trace", "--hip-graph-trace"),
    left_out("hip_event_trace", "--hip-event-trace"),
    left_out("benchmark_mode", "--benchmark-mode", kValue),
    left_out("pc_sampling_beta_enabled", "--pc-sampling-beta-enabled"),
    left_out("pc_sampling_unit", "--pc-sampling-unit", kValue),
    left_out("pc_sampling_method", "--pc-sampling-method", kValue),
    left_out("pc_sampling_interval", "--pc-sampling-interval", kValue),
    left_out("complete_isa_decode", "--complete-isa-decode"),
    left_out("ompt_trace", "--ompt-trace", kAnyList),
    left_out("kfd_trace", "--kfd-trace"),
    left_out("kfd_page_migration_trace", "--kfd-page-migration-trace"),
    left_out("kfd_page_mapping_trace", "--kfd-page-mapping-trace"),
    left_out("kfd_queue_trace", "--kfd-queue-trace"),
    left_out("kfd_dropped_events_trace", "--kfd-dropped-events-trace"),
    left_out("att_no_intercept", "--att-no-intercept"),
    left_out("att_no_detail", "--att-no-detail"),
};

}  // namespace

std::span<const OptionSpec> option_specs() { return kSpecs; }

const OptionSpec* find_option(std::string_view key) {
  std::string usual = lower_case(trimmed(key));
  std::replace(usual.begin(), usual.end(), '-', '_');
  const auto* found = std::ranges::find(kSpecs, usual, &OptionSpec::key);
  return found != std::end(kSpecs) ? found : nullptr;
}

std::string suggest_option(std::string_view key) {
  std::vector<std::string_view> keys;
  for (const OptionSpec& spec : kSpecs) keys.push_back(spec.key);
  return suggestion(key, keys);
}

void add_option(Options& options, const OptionSpec& spec, Values values) {
  if (!spec.same_as.empty()) return add_option(options, *find_option(spec.same_as), std::move(values));
  Value& first = values.at(0);
  if (spec.shape < kList && values.size() > 1) {
    throw std::invalid_argument(fmt::format("{} takes one value, not {}", first.origin, values.size()));
  }
  if (spec.shape == kTruth) {
    first.text = with_origin(first.origin, [&] { return parse_truth(first.text); }) ? "true" : "false";
  }

  const auto [place, added] = options.try_emplace(std::string(spec.key), values);
  Values& earlier = place->second;
  if (added) return;
  if (spec.key == "pmc" || spec.key == "set") {
    earlier.insert(earlier.end(), values.begin(), values.end());
  } else if (joined(earlier) != joined(values)) {
    throw std::invalid_argument(fmt::format("{} is {}, but {} is {}: give one value", first.origin,
                                            in_quotes(joined(values)), earlier[0].origin,
                                            in_quotes(joined(earlier))));
  }
}

void replace_option(Options& options, const OptionSpec& spec, Values values) {
  const std::string key(spec.same_as.empty() ? spec.key : spec.same_as);
  const auto earlier = key == "pmc" ? Options::node_type() : options.extract(key);
  add_option(options, spec, std::move(values));
  if (!earlier.empty() && joined(earlier.mapped()) != joined(options.at(key))) {
    add_remark(options, earlier.mapped()[0].origin,
               "left out, since " + options.at(key)[0].origin + " replaces it");
  }
}

void add_remark(Options& options, const std::string& origin, const std::string& text) {
  Values& remarks = options[std::string(kRemarks)];
  if (remarks.size() < kMostRemarks)
    remarks.push_back({text, origin});
  else if (remarks.size() == kMostRemarks)
    remarks.push_back({"more is left out from here on", origin});
}

std::string joined(const Values& values) {
  std::string text = values.at(0).text;
  for (size_t i = 1; i < values.size(); ++i) text += ' ' + values[i].text;
  return text;
}

bool is_on(const Options& options, std::string_view key) {
  const auto found = options.find(key);
  return found != options.end() && found->second[0].text == "true";
}

}  // namespace aqlprof::run
