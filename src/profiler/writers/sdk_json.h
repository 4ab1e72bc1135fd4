// The part of NAME_results.json that scripts written for rocprofv3 read: one object for each process.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/json_writer.h"
#include "profiler/results/results.h"
#include "profiler/results/statistics.h"

namespace aqlprof::writers {

class SdkJson {
 public:
  void add(const results::Row& row);
  void add_span(const results::Span& span);
  void move_to(JsonWriter& json);

 private:
  // All that is held of the current process.
  struct Tables {
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    std::map<size_t, const results::Device*> devices;
    std::map<uint32_t, std::string> kernels;                                      // as JSON, by id
    std::map<uint32_t, std::unordered_map<std::string_view, size_t>> operations;  // by domain
    std::map<results::Family, std::map<std::string_view, results::Timing>> timings;
  };

  JsonWriter& open_record(const results::Span& span);
  void add_counts(const results::Row& row);
  void finish_process();
  void write_strings(JsonWriter& json);
  void write_summary(JsonWriter& json) const;

  const results::Process* process_ = nullptr;
  Tables tables_;
  std::array<WaitingArray, results::kFamilies.size()> records_;
  WaitingArray counts_;
  WaitingArray messages_;
  WaitingArray processes_;
};

}  // namespace aqlprof::writers
