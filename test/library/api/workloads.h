// The requests that the benchmarks time, and a profiler that makes them of any AQLprofile library.
#pragma once

#include <vector>

#include "aqlprofile-sdk/aql_profile_v2.h"
#include "library/hw/family.h"

namespace aqlprof::test {

constexpr const char* kOurLibrary = AQLPROF_LIB_DIR "/libhsa-amd-aqlprofile64.so";

struct Workload {
  struct Use {
    uint32_t block, instances, counters;
  };
  const char* name;
  aqlprofile_agent_info_t gpu;
  std::vector<Use> uses;
};

inline const Workload kMi210{"MI210", {"gfx90a", 1, 8, 104, 1}, {{hw::kSq, 1, 4}, {hw::kGrbm, 1, 1}}};
inline const Workload kMi300x{
    "MI300X",
    {"gfx942", 8, 32, 304, 1},
    {{hw::kSq, 1, 8}, {hw::kGrbm, 1, 2}, {hw::kTcc, 16, 4}, {hw::kTa, 11, 2}, {hw::kTcp, 11, 4}}};
inline const Workload kRx7900{
    "RX 7900", {"gfx1100", 1, 6, 96, 2}, {{hw::kSq, 1, 8}, {hw::kGrbm, 1, 2}, {hw::kGl2c, 24, 4}}};

// Allocation costs next to nothing here, so that the library's own time shows.
class Profiler {
 public:
  // Throws if the library cannot be loaded, or refuses the workload.
  Profiler(const char* library, const Workload& workload);
  ~Profiler() { delete_(kept_); }
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  void create_and_delete() { delete_(create()); }
  void iterate();
  // The limit of iterate: the same callbacks, from a library that does nothing else.
  void call_back();
  // Only this library has the call.
  void get_values();
  // Its limit.
  void copy_values();

  size_t samples() const { return samples_; }
  std::vector<uint64_t>& commands() { return commands_; }

 private:
  aqlprofile_handle_t create();

  decltype(&aqlprofile_pmc_create_packets) create_;
  decltype(&aqlprofile_pmc_iterate_data) iterate_;
  decltype(&aqlprofile_pmc_delete_packets) delete_;
  decltype(&aqlprofile_pmc_get_values) get_values_;
  aqlprofile_agent_handle_t agent_{};
  std::vector<aqlprofile_pmc_event_t> events_;
  std::vector<uint64_t> results_, commands_, values_;
  aqlprofile_handle_t kept_{};
  uint64_t samples_ = 0, total_ = 0;
};

}  // namespace aqlprof::test
