#include "profiler/sampling/region.h"

#include <stdexcept>
#include <utility>

#include "base/deaf_thread.h"

namespace aqlprof::sampling {

Region::Region(GpuCounters& counters, const CounterGroup& group, Wraps wraps)
    : counters_(counters), wraps_(std::move(wraps)), counts_(group.layout.size()) {
  counters_.start(group);
  try {
    if (wraps_.come_soon()) follower_ = start_deaf_thread([this] { follow_wraps(); });
  } catch (const std::system_error&) {
    counters_.abandon();
    throw;
  }
}

Region::~Region() {
  stop_following();
  counters_.abandon();
}

std::vector<uint64_t> Region::end() {
  stop_following();
  if (failure_) std::rethrow_exception(failure_);
  read(true);
  return counts_;
}

void Region::follow_wraps() noexcept try {
  while (ended_.wait_for(kBeforeAWrap) == std::future_status::timeout) read(false);
} catch (const std::exception&) {
  failure_ = std::current_exception();
}

void Region::stop_following() {
  if (!follower_.joinable()) return;
  ending_.set_value();
  follower_.join();
}

void Region::read(bool then_stop) {
  const std::vector<uint64_t> grown = wraps_.growth(counters_.read(then_stop));
  if (grown.size() != counts_.size())
    throw std::runtime_error(
        "something else has reset the counters in this region, such as another profiler");
  for (size_t i = 0; i < grown.size(); ++i) counts_[i] += grown[i];
}

}  // namespace aqlprof::sampling
