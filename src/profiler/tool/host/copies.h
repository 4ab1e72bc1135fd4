// Times the runtime's asynchronous copies, without getting between the program and its signals.
//
// The runtime leaves a copy's times in its completion signal. We read them before the program uses that
// signal again, or at the next tick after the copy has ended.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "profiler/tool/host/call_log.h"
#include "profiler/tool/runtime.h"

namespace aqlprof::tool {

struct CopyRequest {
  const void* source = nullptr;
  hsa_agent_t source_agent{};  // for memory that the runtime does not know; if 0, the host
  const void* destination = nullptr;
  hsa_agent_t destination_agent{};
  uint64_t bytes = 0;
  hsa_signal_t completion{};
  bool counts = true;  // false for a further part of one operation, which changes the signal only once
};

// Safe from many threads.
class Copies {
 public:
  Copies(const Runtime& hsa, CallLog& calls, Recorder& recorder)
      : hsa_(hsa), calls_(calls), recorder_(recorder) {}

  // `start` is the runtime's own call.
  template <typename Start>
  hsa_status_t follow(std::span<const CopyRequest> requests, Start start) {
    const uint64_t ticket = expect(requests);
    const hsa_status_t status = start();
    settle(requests, ticket, status == HSA_STATUS_SUCCESS);
    return status;
  }

  void before_reusing(hsa_signal_t signal) {
    if (any_pending_.load(std::memory_order_relaxed)) harvest(signal);
  }

  // Records those that have ended, and returns how many are left.
  size_t harvest_all();

  // Waits for copies that are under way, for as long as they keep ending, and warns of the rest.
  void finish();

 private:
  struct Pending {
    records::Copy record;  // its start is that of the call
    uint64_t ticket = 0;   // of the call
  };

  struct Waiting {
    std::vector<Pending> copies;
    hsa_signal_value_t first_value = 0;  // of the signal; each operation takes 1 off
    hsa_signal_value_t operations = 0;
  };

  uint64_t expect(std::span<const CopyRequest> requests);
  void settle(std::span<const CopyRequest> requests, uint64_t ticket, bool started);
  records::Copy describe(const CopyRequest& request, const Origin& origin) const;
  void harvest(hsa_signal_t signal);
  bool record_if_ended(hsa_signal_t signal, const Waiting& waiting);

  const Runtime& hsa_;
  CallLog& calls_;
  Recorder& recorder_;
  std::atomic<bool> any_pending_ = false;

  std::mutex mutex_;
  hsa_agent_t host_{};
  uint64_t tickets_ = 0;
  std::unordered_map<uint64_t, Waiting> pending_;  // by signal
  std::optional<Ticker> harvester_;
};

}  // namespace aqlprof::tool
