// rocprofv3's CSV files of calls, copies and allocations, and those of statistics.

#include "profiler/writers/csv_file.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

std::string_view trace_columns(results::Family family) {
  switch (family) {
    case results::Family::kCopy:
      return "Kind Direction Stream_Id Source_Agent_Id Destination_Agent_Id Correlation_Id Start_Timestamp "
             "End_Timestamp";
    case results::Family::kAllocation:
      return "Kind Operation Agent_Id Allocation_Size Address Correlation_Id Start_Timestamp End_Timestamp";
    default:
      return "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp End_Timestamp";
  }
}

class SpanTrace : public CsvFile {
 public:
  SpanTrace(OutputFile& file, results::Family family)
      : CsvFile(file, trace_columns(family)), family_(family) {
    for (const results::SpanTraits& traits : results::kSpanTraits)
      domains_.push_back(csv_string(traits.domain));
  }

  void add_span(const results::Span& span) override {
    if (span.family() != family_) return;
    const auto agent = [&](const results::Agent* one) {
      return csv_string(one == nullptr ? "" : span.process.run->label(*one));
    };
    const auto add_with = [&](const auto&... own_fields) {
      add_row(domains_[static_cast<size_t>(span.kind)], quoted(span.name, span.name_index), own_fields...,
              span.correlation, span.start, span.end());
    };
    if (family_ == results::Family::kCopy) {
      add_with(span.stream, agent(span.source), agent(span.destination));
    } else if (family_ == results::Family::kAllocation) {
      add_with(agent(span.destination), span.bytes, fmt::format("\"{:#018x}\"", span.address));
    } else {
      add_with(span.process.pid, span.thread);
    }
  }

 private:
  results::Family family_;
  std::vector<std::string> domains_;
};

// rocprofv3 writes the numbers of these files by other rules than those of the counters.
class StatisticsFile : public CsvFile {
 public:
  StatisticsFile(OutputFile& file, const results::Statistics& statistics,
                 std::optional<results::Family> family)
      : CsvFile(file, "Name Calls TotalDurationNs AverageNs Percentage MinNs MaxNs StdDev"),
        statistics_(statistics),
        family_(family) {}

 private:
  static std::string number(double value) {
    return value > 0.01 ? fmt::format("{:.6f}", value) : fmt::format("{:.8e}", value);
  }

  static std::string percentage(double value) {
    return value > 0.01 ? fmt::format("{:.{}f}", value, value >= 1 ? 2 : 4) : fmt::format("{:.3e}", value);
  }

  void add_last_rows(const results::Results& results) override {
    const auto lines = family_ ? statistics_.by_name(results, *family_) : statistics_.by_family(results);
    for (const auto& [job, name, timing, share] : lines) {
      const std::string prefix = results.jobs.size() > 1 ? results.jobs[job] + ": " : "";
      add_row(csv_string(prefix + std::string(name)), timing.calls, timing.total, number(timing.mean()),
              percentage(share), timing.shortest, timing.longest, number(timing.deviation()));
    }
  }

  const results::Statistics& statistics_;
  std::optional<results::Family> family_;
};

}  // namespace

std::unique_ptr<results::Sink> span_trace_csv(OutputFile& file, results::Family family) {
  return std::make_unique<SpanTrace>(file, family);
}

std::unique_ptr<results::Sink> stats_csv(OutputFile& file, const results::Statistics& statistics,
                                         std::optional<results::Family> family) {
  return std::make_unique<StatisticsFile>(file, statistics, family);
}

}  // namespace aqlprof::writers
