// Counters through the aqlprofile_* API, prepared as rocprofiler-sdk prepares them.
#pragma once

#include "end_to_end/rig.h"

namespace aqlprof::test {

struct Sample {
  aqlprofile_pmc_event_t event;
  uint64_t value;
  std::map<std::string, int> place;  // by the name of the dimension
};

aqlprofile_agent_handle_t register_gpu(const Rig& rig);

// One event for each instance of the block.
std::vector<aqlprofile_pmc_event_t> events_of(aqlprofile_agent_handle_t agent, const char* block,
                                              uint32_t id);

class V2Counters {
 public:
  V2Counters(Rig& rig, aqlprofile_agent_handle_t agent, const std::vector<aqlprofile_pmc_event_t>& events);
  ~V2Counters() { aqlprofile_pmc_delete_packets(handle_); }
  V2Counters(const V2Counters&) = delete;

  std::vector<Sample> samples() const;
  // SQ_WAVES, by the number of the engine over all XCCs.
  std::map<uint32_t, uint64_t> waves_by_engine() const;
  uint64_t waves() const;

  aqlprofile_pmc_aql_packets_t packets{};

 private:
  uint32_t engines_per_xcc_;
  aqlprofile_agent_handle_t agent_;
  aqlprofile_handle_t handle_{};
};

}  // namespace aqlprof::test
