#include "profiler/selftest/checks.h"

#include <aqlprofile-sdk/aql_profile_v2.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/readable.h"
#include "profiler/decode/decoder.h"
#include "profiler/metrics/catalogue.h"
#include "profiler/records/records.h"
#include "profiler/results/spm_decoding.h"
#include "profiler/selftest/known_launch.h"

namespace aqlprof::selftest {
namespace {

using results::Agent;
using Counts = std::vector<uint64_t>;

// The API's mask has 32 bits, as many as the largest GPU has engines.
uint32_t traced_engines(const Agent& gpu) { return std::min(gpu.topology().se_count, 32U); }

records::GpuJob timing_job(const Agent& gpu) {
  return {.node = gpu.logical_node_id, .topology = gpu.topology()};
}

records::GpuJob counter_job(const Agent& gpu) {
  const metrics::Catalogue catalogue(gpu.topology());
  records::GpuJob job = timing_job(gpu);
  job.mode = records::Counting{{catalogue.gpu().events(catalogue.resolve("SQ_WAVES").inputs.at(0))}};
  return job;
}

records::GpuJob spm_job(const Agent& gpu) {
  // Short, since gfx9 takes no sample of the last part of one.
  constexpr uint32_t kInterval = 1024;
  records::GpuJob job = counter_job(gpu);
  job.mode = records::Streaming{std::get<records::Counting>(job.mode).groups.at(0), kInterval};
  return job;
}

records::GpuJob instruction_job(const Agent& gpu) {
  const metrics::Catalogue catalogue(gpu.topology());
  std::vector<metrics::Event> events;
  for (const KnownInstructions& kind : kInstructions)
    std::ranges::copy(catalogue.gpu().events(catalogue.resolve(kind.counter).inputs.at(0)),
                      std::back_inserter(events));
  records::GpuJob job = timing_job(gpu);
  job.mode = records::Counting{{events}};
  return job;
}

records::GpuJob trace_job(const Agent& gpu) {
  const uint32_t engines = traced_engines(gpu);
  records::GpuJob job = timing_job(gpu);
  job.mode = records::Tracing{
      {{HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SE_MASK, static_cast<uint32_t>((1ULL << engines) - 1)},
       {HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_ATT_BUFFER_SIZE, engines << 20}}};
  return job;
}

std::vector<records::Dispatch> known_dispatches(const std::filesystem::path& records) {
  std::vector<records::Dispatch> dispatches = records::read_all<records::Dispatch>(records);
  if (dispatches.size() == kLaunches.size()) return dispatches;
  throw std::runtime_error(
      fmt::format("{} of {} dispatches were recorded", dispatches.size(), kLaunches.size()));
}

// `parts` has the waves of each launch, place by place.
Finding compare_waves(const Agent& gpu, const std::vector<Counts>& parts, std::string_view place,
                      std::string_view places) {
  Counts found;
  Counts launched;
  std::string details;
  for (size_t i = 0; i < kLaunches.size(); ++i) {
    found.push_back(std::accumulate(parts[i].begin(), parts[i].end(), uint64_t{0}));
    launched.push_back(kLaunches[i].waves(generation(gpu)));
    if (found[i] != launched[i]) {
      details += fmt::format("\ndispatch {}, by {}: {}", i + 1, place, fmt::join(parts[i], " "));
    }
  }
  const std::string seen =
      fmt::format("{} waves in {}", fmt::join(found, ", "), counted(parts[0].size(), place, places));
  if (found == launched) return {true, seen + ", as launched"};
  return {false, fmt::format("{}, but {} were launched{}", seen, fmt::join(launched, ", "), details)};
}

Finding judge_times(const Agent& /*gpu*/, const std::filesystem::path& records) {
  for (const records::Dispatch& dispatch : known_dispatches(records)) {
    if (dispatch.start >= dispatch.end) {
      return {false, fmt::format("dispatch {} started at {} ns and ended at {} ns", dispatch.id,
                                 dispatch.start, dispatch.end)};
    }
  }
  return {true, fmt::format("{} dispatches ran and were timed", kLaunches.size())};
}

Finding judge_counts(const Agent& gpu, const std::filesystem::path& records) {
  std::vector<Counts> samples;
  for (const records::Dispatch& dispatch : known_dispatches(records)) samples.push_back(dispatch.values);
  return compare_waves(gpu, samples, "sample", "samples");
}

Finding judge_instructions(const Agent& gpu, const std::filesystem::path& records) {
  const metrics::Catalogue catalogue(gpu.topology());
  const std::vector<records::Dispatch> dispatches = known_dispatches(records);
  const std::vector<metrics::Sample> layout = records::read_all<records::Layout>(records).at(0).samples;
  std::vector<std::string> right;
  std::vector<std::string> wrong;
  for (const auto& [counter, each] : kInstructions) {
    const uint32_t event = catalogue.resolve(counter).inputs.at(0).id;
    Counts found(kLaunches.size());
    Counts known;
    for (size_t i = 0; i < kLaunches.size(); ++i) {
      known.push_back(each * kLaunches[i].waves(generation(gpu)));
      for (size_t sample = 0; sample < layout.size(); ++sample) {
        if (layout[sample].event.id == event) found[i] += dispatches[i].values.at(sample);
      }
    }
    if (found == known) {
      right.push_back(fmt::format("{} {}", each, counter));
    } else {
      wrong.push_back(
          fmt::format("{} is {}, but {} ran", counter, fmt::join(found, ", "), fmt::join(known, ", ")));
    }
  }
  if (!wrong.empty()) return {false, fmt::to_string(fmt::join(wrong, "\n"))};
  return {true, fmt::format("{} for each wave, as in the kernel", fmt::join(right, ", "))};
}

bool lacks_spm(const std::filesystem::path& records) {
  return records::read_all<records::SpmLayout>(records).empty();
}

Finding judge_spm(const Agent& gpu, const std::filesystem::path& records) {
  const records::SpmLayout layout = records::read_all<records::SpmLayout>(records).at(0);
  std::map<uint64_t, Counts> waves;  // by dispatch and XCC
  bool whole = true;
  for (const records::SpmSamples& samples : records::read_all<records::SpmSamples>(records)) {
    Counts& xccs = waves[samples.dispatch];
    xccs.resize(gpu.topology().xcc_count);
    uint64_t& count = xccs.at(samples.xcc);
    whole = whole && !samples.lost;
    results::decode_spm(layout, samples, [&](const results::SpmReading& reading) {
      count += reading.count.value_or(0);
      whole = whole && reading.count;
    });
  }
  std::vector<Counts> parts;
  for (const records::Dispatch& dispatch : known_dispatches(records)) parts.push_back(waves[dispatch.id]);
  Finding finding = compare_waves(gpu, parts, "XCC", "XCCs");
  if (!whole) finding.text += "\nsamples were flagged as lost or clamped";
  return finding;
}

struct FirstNotice : decode::Listener {
  void notice(const decode::Notice& notice) override {
    if (text.empty()) text = fmt::format("at byte {}: {}", notice.offset, notice.cause);
  }
  std::string text;
};

Finding judge_traces(const Agent& gpu, const std::filesystem::path& records) {
  std::map<uint64_t, Counts> waves;  // by dispatch
  std::vector<std::string> faults;
  for (const records::TraceFile& file : records::read_all<records::TraceFile>(records)) {
    FirstNotice fault;
    uint64_t& count = waves[file.dispatch].emplace_back();
    try {
      count = decode::decode_file(records / file.path, fault, decode::generation_of(gpu.name)).waves;
    } catch (const std::runtime_error& error) {
      fault.text = error.what();
    }
    if (fault.text.empty()) continue;
    faults.push_back(fmt::format("dispatch {}, engine {}: {}", file.dispatch, file.engine, fault.text));
  }
  std::vector<Counts> engines;
  for (const records::Dispatch& dispatch : known_dispatches(records)) engines.push_back(waves[dispatch.id]);
  Finding finding = compare_waves(gpu, engines, "engine", "engines");
  if (faults.empty()) return finding;
  return {false, fmt::format("{}\n{} damaged, the first in {}", finding.text,
                             counted(faults.size(), "trace is", "traces are"), faults[0])};
}

}  // namespace

const std::array<Check, 5> kChecks = {{{"Dispatch", timing_job, judge_times},
                                       {"SQ_WAVES", counter_job, judge_counts},
                                       {"Thread trace", trace_job, judge_traces},
                                       {"Instructions", instruction_job, judge_instructions, true},
                                       {"SPM", spm_job, judge_spm, false, lacks_spm}}};

uint32_t generation(const Agent& gpu) { return gpu.property("gfx_target_version") / 10000; }

}  // namespace aqlprof::selftest
