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

constexpr OptionSpec unsupported(std::string_view key, std::string_view flags, Shape shape = kTruth) {
  return {key, flags, shape, {}, {}, Support::kNone};
}

constexpr OptionSpec no_effect(std::string_view key, std::string_view flags, Shape shape = kValue) {
  return {key, flags, shape, {}, {}, Support::kNoEffect};
}

constexpr OptionSpec kSpecs[] = {
    {"list_avail", "-L,--list-avail", kTruth, "List the GPUs' counters"},
    {"pmc", "--pmc", kList, "Counters and metrics: NAME, NAME[INSTANCE] or NAME:device=GPU", "NAME..."},
    {"pmc_groups", "", kList},
    {"pmc_group_interval", "", kValue},
    {"extra_counters", "-E,--extra-counters", kList, "More definitions, in rocprofv3's YAML", "FILE..."},
    {"kernel_trace", "--kernel-trace", kTruth, "Write the time and launch of every dispatch"},
    {"stats", "--stats", kTruth, "Write time statistics per kernel"},
    {"summary", "-S,--summary", kTruth, "Print time statistics per kernel"},

    {"output_directory", "-d,--output-directory", kValue, "Folder for the results [.]", "DIR"},
    {"output_file", "-o,--output-file", kValue, "Start of the files' names [%hostname%/%pid%]", "NAME"},
    {"output_format", "-f,--output-format", kList, "csv, json, timeline (or pftrace) [csv]", "FORMAT..."},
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
    {"att_target_cu", "--att-target-cu", kValue, "Compute unit (RDNA: WGP) to trace in detail [1]", "N"},
    {"att_shader_engine_mask", "--att-shader-engine-mask", kValue, "Engines to trace [0x1]", "MASK"},
    {"att_simd_select", "--att-simd-select", kValue, "gfx9: a mask of SIMDs; later: a SIMD [0xF]", "N"},
    {"att_buffer_size", "--att-buffer-size", kValue, "Size of the trace buffer [256M]", "BYTES"},
    {"att_gpu_index", "--att-gpu-index", kList, "GPUs to trace [all]", "GPU..."},
    {"att_serialize_all", "--att-serialize-all", kTruth, "Also run untraced kernels one at a time"},
    {"att_perfcounters", "--att-perfcounters", kList, "gfx9: SQ counters to put in the trace",
     "NAME[:SIMDS]..."},
    {"att_perfcounter_ctrl", "--att-perfcounter-ctrl", kValue, "gfx9: their period, 1 to 32", "N"},
    {"att_activity", "--att-activity", kValue, "gfx9: trace activity counters with period 1 to 16", "N"},

    {"preload", "--preload", kList, "Libraries to put first in the program's LD_PRELOAD", "LIBRARY..."},

    no_effect("att_library_path", "--att-library-path", kList),
    no_effect("log_level", "--log-level"),
    no_effect("disable_signal_handlers", "--disable-signal-handlers", kTruth),
    no_effect("group_by_queue", "--group-by-queue", kTruth),
    no_effect("summary_per_domain", "-D,--summary-per-domain", kTruth),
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

    unsupported("runtime_trace", "-r,--runtime-trace"),
    unsupported("sys_trace", "-s,--sys-trace"),
    unsupported("hip_trace", "--hip-trace"),
    unsupported("hip_runtime_trace", "--hip-runtime-trace"),
    unsupported("hip_compiler_trace", "--hip-compiler-trace"),
    unsupported("hsa_trace", "--hsa-trace"),
    unsupported("hsa_core_trace", "--hsa-core-trace"),
    unsupported("hsa_amd_trace", "--hsa-amd-trace"),
    unsupported("hsa_image_trace", "--hsa-image-trace"),
    unsupported("hsa_finalizer_trace", "--hsa-finalizer-trace"),
    unsupported("marker_trace", "--marker-trace"),
    unsupported("memory_copy_trace", "--memory-copy-trace"),
    unsupported("memory_allocation_trace", "--memory-allocation-trace"),
    unsupported("scratch_memory_trace", "--scratch-memory-trace"),
    unsupported("rccl_trace", "--rccl-trace"),
    unsupported("kokkos_trace", "--kokkos-trace"),
    unsupported("rocdecode_trace", "--rocdecode-trace"),
    unsupported("rocjpeg_trace", "--rocjpeg-trace"),
    unsupported("kernel_rename", "--kernel-rename"),
    unsupported("selected_regions", "--selected-regions"),
    unsupported("output_config", "--output-config"),
    unsupported("benchmark_mode", "--benchmark-mode", kValue),
    unsupported("echo", "--echo"),
    unsupported("pc_sampling_beta_enabled", "--pc-sampling-beta-enabled"),
    unsupported("pc_sampling_unit", "--pc-sampling-unit", kValue),
    unsupported("pc_sampling_method", "--pc-sampling-method", kValue),
    unsupported("pc_sampling_interval", "--pc-sampling-interval", kValue),
    unsupported("collection_period", "-P,--collection-period", kList),
    unsupported("collection_period_unit", "--collection-period-unit", kValue),
    unsupported("summary_groups", "--summary-groups", kList),
    unsupported("summary_output_file", "--summary-output-file", kValue),
    unsupported("summary_units", "-u,--summary-units", kValue),
    unsupported("minimum_output_data", "--minimum-output-data", kValue),
    unsupported("pid", "-p,--pid", kList),
};

}  // namespace

std::span<const OptionSpec> option_specs() { return kSpecs; }

const OptionSpec* find_option(std::string_view key) {
  std::string usual = lower_case(trimmed(key));
  std::replace(usual.begin(), usual.end(), '-', '_');
  if (usual == "att") usual = "advanced_thread_trace";
  if (usual == "list_metrics") usual = "list_avail";
  const auto* found = std::ranges::find(kSpecs, usual, &OptionSpec::key);
  return found != std::end(kSpecs) ? found : nullptr;
}

void add_option(Options& options, const OptionSpec& spec, Values values) {
  Value& first = values.at(0);
  if (spec.shape != kList && values.size() > 1) {
    throw std::invalid_argument(fmt::format("{} takes one value, not {}", first.origin, values.size()));
  }
  if (spec.shape == kTruth) {
    first.text = with_origin(first.origin, [&] { return parse_truth(first.text); }) ? "true" : "false";
  }

  const auto [place, added] = options.try_emplace(std::string(spec.key), values);
  Values& earlier = place->second;
  if (added) return;
  if (spec.key == "pmc") {
    earlier.insert(earlier.end(), values.begin(), values.end());
  } else if (joined(earlier) != joined(values)) {
    throw std::invalid_argument(fmt::format("{} is {}, but {} is {}: give one value", first.origin,
                                            in_quotes(joined(values)), earlier[0].origin,
                                            in_quotes(joined(earlier))));
  }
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
