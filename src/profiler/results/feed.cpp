#include "profiler/results/feed.h"

#include <fmt/format.h>

#include <utility>

namespace aqlprof::results {

size_t Feed::name_index(std::string_view name) {
  const auto found = name_indices_.find(name);
  if (found != name_indices_.end()) return found->second;
  const size_t index = results_.names.size();
  return name_indices_[results_.names.emplace_back(name)] = index;
}

const Process& Feed::add_process(Process process, bool among_others) {
  std::vector<std::string> parts;
  if (results_.jobs.size() > 1) parts.push_back(results_.jobs[process.job]);
  if (process.run->rank) parts.push_back(fmt::format("Rank {}", *process.run->rank));
  if (among_others) parts.push_back(fmt::format("PID {}", process.pid));
  process.label = fmt::to_string(fmt::join(parts, ", "));
  process.run_index = results_.runs.size() - 1;
  process.index = results_.processes.size();
  return results_.processes.emplace_back(std::move(process));
}

Device& Feed::add_device(const Process& process, const Agent& agent) {
  return results_.devices.emplace_back(Device{
      .index = results_.devices.size(),
      .job = process.job,
      .run = process.run,
      .process = &process,
      .agent = &agent,
      .label = (process.label.empty() ? "" : process.label + ", ") + process.run->label(agent),
  });
}

void Feed::add(const Row& row) {
  ++results_.dispatches;
  if (row.is_counted()) ++results_.counted;
  if (!row.matched) ++results_.unmatched;
  for (Sink* sink : sinks_) sink->add(row);
}

void Feed::add(const Span& span) {
  ++results_.spans;
  for (Sink* sink : sinks_) sink->add_span(span);
}

void Feed::add(const TimedSample& sample) {
  for (Sink* sink : sinks_) sink->add_sample(sample);
}

void Feed::add(const Row& row, std::span<const StreamedValue> values) {
  for (Sink* sink : sinks_) sink->add_streamed(row, values);
}

}  // namespace aqlprof::results
