// Runs the library's counter packets on a simulated GPU, and compares every sample with what was counted.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "simulator/gpu/client.h"

namespace aqlprof::sim::gpu {

// A block as the library offers it.
struct Offer {
  std::string name;
  uint32_t id;
  uint32_t instances;
  uint32_t counters;
};

struct Request {
  Offer block;
  uint32_t instance;
  uint32_t event;
  uint32_t accumulation = AQLPROFILE_ACCUMULATION_NONE;

  aqlprofile_pmc_event_t as_event() const;
};
std::ostream& operator<<(std::ostream& out, const Request& request);

struct Verdict {
  bool refused = false;
  std::string reason;    // for the refusal
  std::string mistakes;  // a line for each
};

class Audit {
 public:
  explicit Audit(const Silicon& silicon);

  const std::vector<Offer>& offers() const { return offers_; }
  const Offer& offer(const std::string& name) const;
  bool validates(const Request& request) const;
  // Whether this id makes a counter accumulate, so that it has no value of its own.
  bool accumulates(const Offer& block, uint32_t event) const;

  // The requests must all differ. These throw a Fault if the packets fail a check.
  Verdict through_v2(const std::vector<Request>& requests, uint32_t waves);
  // The first API has no accumulation, and learns the topology from HSA, which has no CU bitmap.
  Verdict through_v1(const std::vector<Request>& requests, uint32_t waves);

 private:
  struct Sample {
    size_t request;
    Place place;
    uint64_t value;
  };

  void profile(const aqlprofile_pmc_aql_packets_t& packets, const std::vector<Request>& requests,
               uint32_t waves);
  uint64_t expected(const Request& request, Place place, uint32_t waves) const;
  std::vector<Place> places(const Request& request) const;
  std::string compare(const std::vector<Request>& requests, const std::vector<Sample>& samples,
                      uint32_t waves) const;

  Rig rig_;
  aqlprofile_agent_handle_t agent_{};
  std::vector<Offer> offers_;
  QueueId queue_ = 0;
};

}  // namespace aqlprof::sim::gpu
