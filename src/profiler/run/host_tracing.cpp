#include "profiler/run/host_tracing.h"

#include <algorithm>
#include <sstream>

#include "base/duration.h"
#include "base/escape.h"
#include "base/parse.h"
#include "base/words.h"

namespace aqlprof::run {
namespace {

// A group comes before those that it holds.
constexpr std::pair<const char*, const char*> kTraceGroups[] = {
    {"sys_trace", "runtime hip hsa"},
    {"runtime_trace", "hip_runtime marker kernel memory_copy memory_allocation"},
    {"hip_trace", "hip_runtime hip_compiler"},
    {"hsa_trace", "hsa_core hsa_amd hsa_image hsa_finalizer"},
};

constexpr std::pair<const char*, records::Domain> kDomainFlags[] = {
    {"hip_runtime_trace", records::Domain::kHipRuntime},
    {"hip_compiler_trace", records::Domain::kHipCompiler},
    {"hsa_core_trace", records::Domain::kHsaCore},
    {"hsa_amd_trace", records::Domain::kHsaAmd},
    {"hsa_image_trace", records::Domain::kHsaImage},
    {"hsa_finalizer_trace", records::Domain::kHsaFinalizer},
    {"marker_trace", records::Domain::kMarker},
    {"marker_trace", records::Domain::kMarkerControl},
    {"marker_trace", records::Domain::kMarkerName},
};

// DELAY:LENGTH:REPEATS, as often as wanted.
std::vector<records::Period> collection_periods(const std::string& text, const std::string& unit) {
  std::vector<records::Period> periods;
  for (const std::string& word : split_words(text)) {
    std::vector<std::string> parts;
    std::istringstream fields(word);
    for (std::string part; std::getline(fields, part, ':');) parts.push_back(part);
    if (parts.size() != 3)
      throw std::invalid_argument(in_quotes(word) + " is not DELAY:LENGTH:REPEATS, such as 10:5:1");
    const auto time = [&](const std::string& number) -> uint64_t {
      return parse_duration(number + unit).count();
    };
    periods.push_back({time(parts[0]), time(parts[1]), parse_number(parts[2])});
    if (periods.back().length == 0)
      throw std::invalid_argument(in_quotes(word) + " has no length, so it collects nothing");
  }
  return periods;
}

}  // namespace

void expand_trace_groups(Options& job) {
  for (const char* implied : {"marker_trace", "kernel_rename"}) {
    if (is_on(job, "kokkos_trace")) job.try_emplace(implied, job.at("kokkos_trace"));
  }
  for (const auto& [group, members] : kTraceGroups) {
    if (!is_on(job, group)) continue;
    for (const std::string& member : split_words(members)) job.try_emplace(member + "_trace", job.at(group));
  }
}

void add_host_tracing(const Options& job, records::HostJob& host, std::vector<std::string>& notices) {
  for (const auto& [key, domain] : kDomainFlags) {
    if (is_on(job, key) && std::ranges::count(host.domains, domain) == 0) host.domains.push_back(domain);
  }
  host.copies |= is_on(job, "memory_copy_trace");
  host.allocations |= is_on(job, "memory_allocation_trace");
  host.streams |= is_on(job, "kernel_trace");
  host.streams |= is_on(job, "kokkos_trace");  // Its tool needs the interposer, whatever else is turned off.
  host.rename_kernels |= is_on(job, "kernel_rename");
  host.start_paused |= is_on(job, "selected_regions");
  host.nest_pauses |= is_on(job, "selected_regions_ref_count");
  if (is_on(job, "runtime_trace")) {
    notices.push_back(job.at("runtime_trace")[0].origin +
                      ": scratch memory, HIP's event barriers, OpenMP, and libraries such as RCCL and "
                      "rocDecode are not traced");
  }

  std::string unit = "sec";
  read_option(job, "collection_period_unit", unit, [](const std::string& text) {
    parse_duration("1" + text);
    return text;
  });
  read_option(job, "collection_period", host.periods,
              [&](const std::string& text) { return collection_periods(text, unit); });
  if (host.start_paused && !host.periods.empty()) {
    notices.emplace_back("--collection-period has no effect with --selected-regions");
    host.periods.clear();
  }
}

}  // namespace aqlprof::run
