#include "profiler/analysis/call_tables.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/escape.h"
#include "base/progress.h"
#include "profiler/analysis/csv_reader.h"

namespace aqlprof::analysis {

CallTables::CallTables(const std::map<results::SpanKind, std::filesystem::path>& files,
                       std::vector<std::string>& notices) {
  for (const auto& [kind, file] : files) read(kind, file, notices);

  // A spreadsheet may have sorted the rows.
  std::stable_sort(calls_.begin(), calls_.end(), [](const Call& a, const Call& b) { return a.end < b.end; });
  std::vector<results::PushedRanges::Range> ranges;
  for (const auto& [kind, thread, correlation, start, end, name] : calls_) {
    timeline_.add(results::Span{process_, kind, name->first, name->second, start, end - start, thread});
    if (kind == results::SpanKind::kThreadRange && end > start)
      ranges.push_back({thread, start, end, &name->first});
  }
  ranges_ = results::PushedRanges(std::move(ranges));

  if (ranges_.empty()) calls_ = {};
  std::sort(calls_.begin(), calls_.end(), [](const Call& a, const Call& b) {
    return std::tie(a.thread, a.correlation) < std::tie(b.thread, b.correlation);
  });
}

void CallTables::read(results::SpanKind kind, const std::filesystem::path& file,
                      std::vector<std::string>& notices) {
  const CsvReader::Names headings = {"Function", "Direction", "Operation"};
  CsvReader table(file, headings);
  const auto name = table.column(headings);
  const auto thread = table.column({"Thread_Id"});
  const auto correlation = table.column({"Correlation_Id"});
  const auto first = table.column({"Start_Timestamp"});
  const auto last = table.column({"End_Timestamp"});
  for (Progress progress("reading " + shown_path(file.filename().native()), 0); table.next_named(name);
       progress.advance()) {
    const auto start = table.whole(first);
    const auto end = table.whole(last);
    if (!start || !end) table.fail("this row lacks exact timestamps; has a spreadsheet rounded them?");
    auto known = names_.find(table.text(name));
    if (known == names_.end()) known = names_.emplace(table.text(name), names_.size()).first;
    const bool is_compilers = kind == results::SpanKind::kHipRuntime && known->first.starts_with("__");
    calls_.push_back({is_compilers ? results::SpanKind::kHipCompiler : kind,
                      static_cast<uint32_t>(table.whole(thread).value_or(0)),
                      table.whole(correlation).value_or(0), *start, std::max(*start, *end), &*known});
  }
  table.note_loss("call", notices);
}

const std::string* CallTables::range_of(uint32_t thread, uint64_t correlation) const {
  const auto call = std::partition_point(calls_.begin(), calls_.end(), [&](const Call& each) {
    return std::tie(each.thread, each.correlation) < std::tie(thread, correlation);
  });
  if (call == calls_.end() || call->thread != thread || call->correlation != correlation) return nullptr;
  return ranges_.innermost(thread, call->start);
}

void CallTables::add_dispatch(uint64_t id, const TimelineReader::Dispatch& dispatch) {
  if (dispatches_.insert(id).second) timeline_.add(process_, dispatch);
}

MeasuredTimeline CallTables::finish(std::string label, bool simulated) {
  process_.label = std::move(label);
  run_.simulated = run_.executed = simulated;
  std::vector<MeasuredTimeline> measured = timeline_.finish(false);
  return measured.empty() ? TimelineReader::unknown() : std::move(measured[0]);
}

}  // namespace aqlprof::analysis
