// What `aqlprof decode --code` adds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/output_file.h"
#include "profiler/decode/instruction_stats.h"
#include "profiler/results/traced_code.h"

namespace aqlprof::cli {

struct CodeOptions {
  std::vector<std::string> code;
  std::optional<std::string> stats;
  std::optional<std::string> issues;
  std::optional<std::string> viewer;
  decode::FollowOptions follow;
};

class CodeFollowing {
 public:
  // Throws if a code object cannot be read, or an output cannot be created.
  explicit CodeFollowing(const CodeOptions& options);

  // The listener is to pass its records on to watchers().
  decode::Summary follow(const std::string& file, decode::Listener& listener, Progress& progress);
  const std::vector<std::unique_ptr<results::DispatchWatcher>>& watchers() const { return watchers_; }

  // Writes the files, and the tables if `terminal` is not null. False if instructions are missing from them.
  bool finish(TextOutput* terminal);

 private:
  uint32_t engine_of(const std::string& file);

  decode::FollowOptions options_;
  decode::Program program_;
  decode::InstructionStats stats_;
  std::optional<OutputFile> stats_file_;
  std::optional<OutputFile> issues_file_;
  std::vector<std::unique_ptr<results::DispatchWatcher>> watchers_;
  std::set<uint32_t> engines_;
};

}  // namespace aqlprof::cli
