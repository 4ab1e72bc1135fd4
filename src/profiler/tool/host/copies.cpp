#include "profiler/tool/host/copies.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace aqlprof::tool {

// Before the call, since another thread may see the copy end before the call returns.
uint64_t Copies::expect(std::span<const CopyRequest> requests) {
  Origin origin = calls_.origin();
  if (!origin.collected) return 0;
  origin.correlation = calls_.correlation_of(origin);

  const std::lock_guard lock(mutex_);
  if (tickets_++ == 0) {
    hsa_.amd.time_copies(true);
    for_each<hsa_agent_t>(hsa_.core.hsa_iterate_agents_fn, [this](hsa_agent_t agent) {
      if (host_.handle == 0 && !hsa_.is_gpu(agent)) host_ = agent;
    });
    harvester_.emplace([this] { harvest_all(); });
  }
  for (const CopyRequest& request : requests) {
    if (request.completion.handle == 0) continue;
    Waiting& waiting = pending_[request.completion.handle];
    if (waiting.copies.empty() || record_if_ended(request.completion, waiting)) {
      waiting = {.first_value = hsa_.core.hsa_signal_load_relaxed_fn(request.completion)};
    }
    waiting.copies.push_back({describe(request, origin), tickets_});
    waiting.operations += request.counts ? 1 : 0;
  }
  any_pending_ = !pending_.empty();
  return tickets_;
}

void Copies::settle(std::span<const CopyRequest> requests, uint64_t ticket, bool started) {
  if (started || ticket == 0) return;
  const std::lock_guard lock(mutex_);
  for (const CopyRequest& request : requests) {
    const auto found = pending_.find(request.completion.handle);
    if (found == pending_.end()) continue;
    std::erase_if(found->second.copies, [&](const Pending& copy) { return copy.ticket == ticket; });
    found->second.operations -= request.counts ? 1 : 0;
    if (found->second.copies.empty()) pending_.erase(found);
  }
}

records::Copy Copies::describe(const CopyRequest& request, const Origin& origin) const {
  // HIP names a GPU for both ends where it wants that GPU's engine, so the memory itself says more.
  const auto owner = [&](const void* address, hsa_agent_t named) {
    const hsa_amd_pointer_info_t info = hsa_.about(address);
    if (info.type == HSA_EXT_POINTER_TYPE_LOCKED) return host_;
    if (info.type == HSA_EXT_POINTER_TYPE_HSA && info.agentOwner.handle != 0) return info.agentOwner;
    return named.handle != 0 ? named : host_;
  };
  const hsa_agent_t source = owner(request.source, request.source_agent);
  const hsa_agent_t destination = owner(request.destination, request.destination_agent);
  records::Copy copy{.thread = origin.thread,
                     .correlation = origin.correlation,
                     .stream = origin.arguments.stream,
                     .source_node = hsa_.node_of(source),
                     .destination_node = hsa_.node_of(destination),
                     .from_device = hsa_.is_gpu(source),
                     .to_device = hsa_.is_gpu(destination),
                     .bytes = request.bytes,
                     .start = boot_time()};
  // HIP copies such memory to a buffer of its own first, or locks it for the while.
  const void* given = copy.from_device ? origin.arguments.destination : origin.arguments.source;
  if (copy.from_device != copy.to_device && given != nullptr) {
    const hsa_amd_pointer_type_t type = hsa_.about(given).type;
    copy.pageable = type == HSA_EXT_POINTER_TYPE_UNKNOWN || type == HSA_EXT_POINTER_TYPE_LOCKED;
  }
  return copy;
}

// Copies that share a signal share its times, which are those of the last.
bool Copies::record_if_ended(hsa_signal_t signal, const Waiting& waiting) {
  // A signal is at 0 when all is done, whatever it was when the first copy was asked for.
  const hsa_signal_value_t value = hsa_.core.hsa_signal_load_scacquire_fn(signal);
  if (value > waiting.first_value - waiting.operations && (value != 0 || waiting.first_value <= 0))
    return false;
  hsa_amd_profiling_async_copy_time_t time{};
  const bool timed = hsa_.amd.get_copy_time(signal, &time) == HSA_STATUS_SUCCESS;
  std::string bytes;
  for (const Pending& pending : waiting.copies) {
    records::Copy copy = pending.record;
    // Where the runtime has no times, as for a copy of nothing, the signal may hold older ones.
    const bool is_fresh = timed && hsa_.nanoseconds(time.end) + 1'000'000 >= copy.start;
    if (is_fresh) copy.start = hsa_.nanoseconds(time.start);
    copy.end = is_fresh ? hsa_.nanoseconds(time.end) : copy.start;
    records::encode(copy, bytes);
  }
  recorder_.write(bytes);
  return true;
}

void Copies::harvest(hsa_signal_t signal) {
  const std::lock_guard lock(mutex_);
  const auto taken = pending_.extract(signal.handle);
  if (!taken) return;
  any_pending_ = !pending_.empty();
  if (!record_if_ended(signal, taken.mapped())) {
    recorder_.warn(
        fmt::format("{} copy(s) are not recorded: the program changed their signal before they ended",
                    taken.mapped().copies.size()));
  }
}

size_t Copies::harvest_all() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return any_pending_ ? SIZE_MAX : 0;
  std::erase_if(pending_, [this](const auto& entry) { return record_if_ended({entry.first}, entry.second); });
  any_pending_ = !pending_.empty();
  size_t left = 0;
  for (const auto& entry : pending_) left += entry.second.copies.size();
  return left;
}

void Copies::finish() {
  using Clock = std::chrono::steady_clock;
  harvester_.reset();
  size_t left = harvest_all();
  for (auto moved = Clock::now(); left != 0 && Clock::now() - moved < std::chrono::seconds(1);) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const size_t before = std::exchange(left, harvest_all());
    if (left != before) moved = Clock::now();
  }
  if (left != 0) recorder_.warn("the program did not wait for its last copies, which are not recorded");
}

}  // namespace aqlprof::tool
