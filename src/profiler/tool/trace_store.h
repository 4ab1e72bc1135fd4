// The files of thread traces, under rocprofv3's names, and the code objects that the traces refer to.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/tool/recorder.h"

namespace aqlprof::tool {

// Safe from many threads. A file that cannot be written is removed, and reported as an error.
class TraceStore {
 public:
  TraceStore(Recorder& recorder, std::filesystem::path prefix);

  // The path of `object` is filled in here.
  void add_code_object(uint64_t executable, records::CodeObject object, std::string_view target,
                       std::string_view elf);
  void forget_executable(uint64_t executable);
  void forget_all();
  std::vector<records::CodeObject> loaded_on(uint32_t node) const;

  void add_trace(uint32_t node, uint64_t dispatch, uint32_t engine, std::string_view data);

 private:
  // Returns the path for the record, or nothing if it failed.
  std::string save(const std::string& suffix, std::string_view data);
  void claim_prefix();

  Recorder& recorder_;
  std::filesystem::path prefix_;
  std::once_flag claimed_;
  mutable std::mutex mutex_;
  std::multimap<uint64_t, records::CodeObject> loaded_;  // by executable
};

}  // namespace aqlprof::tool
