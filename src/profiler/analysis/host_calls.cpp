#include "profiler/analysis/host_calls.h"

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <utility>

namespace aqlprof::analysis {

double Stretches::covered() {
  if (!std::is_sorted(all_.begin(), all_.end())) std::stable_sort(all_.begin(), all_.end());
  uint64_t total = 0;
  uint64_t reached = 0;
  for (const Stretch& each : all_) {
    const uint64_t start = std::max(each.start, reached);
    if (each.end <= start) continue;
    total += each.end - start;
    reached = each.end;
  }
  return static_cast<double>(total);
}

double Stretches::covered_with(Stretches& other) {
  if (const double ours = covered(), theirs = other.covered(); ours == 0 || theirs == 0) return ours + theirs;
  Stretches both;
  both.all_.reserve(all_.size() + other.all_.size());
  std::merge(all_.begin(), all_.end(), other.all_.begin(), other.all_.end(), std::back_inserter(both.all_));
  return both.covered();
}

// By the parts of its name, so that the functions of later releases are known too.
HostCalls::Purpose HostCalls::purpose_of(const results::Span& span) {
  const std::string_view name = span.name;
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
  };
  if (span.kind == results::SpanKind::kAllocation) return has({"FREE"}) ? Purpose::kFree : Purpose::kAllocate;
  if (span.family() == results::Family::kHsa) {
    if (has({"signal_wait", "signal_group_wait"})) return Purpose::kWait;
    return has({"memory_async_copy"}) ? Purpose::kCopy : Purpose::kOther;
  }
  if (has({"hipGraph"})) return has({"hipGraphLaunch"}) ? Purpose::kGraph : Purpose::kOther;
  if (has({"LaunchKernel", "LaunchCooperativeKernel", "LaunchMultiKernel", "LaunchByPtr"}))
    return Purpose::kLaunch;
  if (has({"Synchronize"})) return Purpose::kWait;
  if (has({"Memcpy"})) return has({"Async"}) ? Purpose::kCopy : Purpose::kBlockingCopy;
  if (has({"Async"})) return Purpose::kOther;  // allocation from a pool is cheap
  if (has({"Malloc", "hipHostAlloc", "hipMemAlloc"})) return Purpose::kAllocate;
  return has({"hipFree", "hipHostFree"}) ? Purpose::kFree : Purpose::kOther;
}

void HostCalls::add(const results::Span& span) {
  const auto [entry, is_new] = functions_.try_emplace(span.name_index);
  Function& function = entry->second;
  if (is_new) function = {purpose_of(span), {span.name}};
  if (span.kind != results::SpanKind::kAllocation) {
    ++calls;
    function.spent.add(static_cast<double>(span.duration));
  }
  if (function.purpose == Purpose::kOther) return;

  Thread& thread = threads_[span.thread];
  switch (function.purpose) {
    case Purpose::kLaunch:
    case Purpose::kGraph:
      ++launches;
      launching.add(span.start, span.end());
      thread.in_flight += function.purpose == Purpose::kGraph ? 2 : 1;  // a graph stands for several
      if (const uint64_t since = std::exchange(thread.idle_since, 0); since != 0 && span.end() > since)
        relaunch_time += span.end() - since;
      break;
    case Purpose::kCopy:
    case Purpose::kBlockingCopy:
      ++copy_calls;
      copying.add(span.start, span.end());
      if (function.purpose == Purpose::kBlockingCopy) add_wait(thread, span);
      break;
    case Purpose::kWait:
      add_wait(thread, span);
      break;
    case Purpose::kAllocate:
      ++allocations;
      if (std::exchange(thread.has_freed, false)) ++reallocations;
      allocating.add(span.start, span.end());
      break;
    case Purpose::kFree:
      thread.has_freed = true;
      allocating.add(span.start, span.end());
      break;
    case Purpose::kOther:
      break;
  }
}

void HostCalls::add_wait(Thread& thread, const results::Span& span) {
  waiting.add(span.start, span.end());
  if (std::exchange(thread.in_flight, 0) != 1) return;
  ++waited_launches;
  thread.idle_since = span.end();
}

std::vector<TimeSpent> HostCalls::by_function() const {
  std::vector<TimeSpent> all;
  for (const auto& entry : functions_) {
    if (entry.second.spent.count > 0) all.push_back(entry.second.spent);
  }
  return all;
}

}  // namespace aqlprof::analysis
