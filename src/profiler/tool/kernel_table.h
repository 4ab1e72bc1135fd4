// The kernels of one GPU, learnt as they are first launched.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>

#include "profiler/records/kernel_filter.h"
#include "profiler/tool/recorder.h"
#include "profiler/tool/runtime.h"

namespace aqlprof::tool {

// Outlasts the code: launches are counted on when a kernel is loaded again.
struct Symbol {
  std::string name;
  bool accepted = false;  // by the filter
  uint64_t launches = 0;
};
using Symbols = std::map<std::string, Symbol>;

class KernelTable {
 public:
  struct Entry {
    uint32_t id = 0;
    Symbol* symbol = nullptr;
    hsa_executable_t executable{};
  };

  KernelTable(const Runtime& hsa, Recorder& recorder, const records::KernelMatcher& matcher,
              records::GpuSeen gpu, Symbols& symbols);

  // Records a kernel that is new.
  const Entry& find(uint64_t kernel_object);

  // Its addresses may be given to other kernels.
  void forget(hsa_executable_t executable);

 private:
  Entry learn(uint64_t kernel_object);
  std::string symbol_name(hsa_executable_t executable, uint64_t kernel_object) const;

  const Runtime& hsa_;
  Recorder& recorder_;
  const records::KernelMatcher& matcher_;
  records::GpuSeen gpu_;
  Symbols& symbols_;
  std::unordered_map<uint64_t, Entry> loaded_;
};

}  // namespace aqlprof::tool
