// The kernels of one GPU: numbered as they are loaded, and recorded as they are first launched.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "profiler/records/job.h"
#include "profiler/tool/recorder.h"
#include "profiler/tool/runtime.h"

namespace aqlprof::tool {

// Launches of each symbol. They outlast the code, and are counted on when a kernel is loaded again.
using LaunchCounts = std::unordered_map<std::string, uint64_t>;

class KernelTable {
 public:
  struct Entry {
    uint32_t id = 0;
    std::string symbol;
    uint64_t executable = 0;
    bool accepted = true;                       // by the filter
    LaunchCounts::value_type* count = nullptr;  // null until it is launched
  };

  KernelTable(const Runtime& hsa, hsa_agent_t agent, Recorder& recorder, const records::Job& job,
              records::GpuSeen gpu, LaunchCounts& counts);

  void learn(hsa_executable_t executable);

  // Records a kernel that is launched for the first time.
  const Entry& find(uint64_t kernel_object);

  // The same kernel under another name, with an id and a count of its own.
  const Entry& renamed(uint64_t kernel_object, const std::string& name);

  // Its addresses may be given to other kernels.
  void forget(hsa_executable_t executable);

 private:
  struct Executable {
    std::vector<uint64_t> kernel_objects;
    bool filtered = false;
  };

  void add(hsa_executable_t executable, hsa_executable_symbol_t symbol);
  Entry& find_stranger(uint64_t kernel_object);
  void apply_filter(Executable& executable);
  void record(uint64_t kernel_object, Entry& entry, const std::string& real_symbol = "");

  const Runtime& hsa_;
  hsa_agent_t agent_;
  Recorder& recorder_;
  const records::Job& job_;
  records::GpuSeen gpu_;
  LaunchCounts& counts_;
  std::unordered_map<uint64_t, Entry> loaded_;
  std::unordered_map<uint64_t, Executable> executables_;
  std::map<std::pair<uint32_t, std::string>, Entry> renamed_;  // by the kernel's own id
  bool filter_failed_ = false;
};

}  // namespace aqlprof::tool
