// The instructions in the thread traces of saved runs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "profiler/decode/instruction_stats.h"

namespace aqlprof::results {

// Summed over all engines, dispatches and processes.
struct TracedCode {
  std::vector<decode::FunctionStats> functions;
  std::vector<std::string> notices;  // of what is missing from them
  uint64_t waves = 0;
};

struct TracedDispatch {
  struct Trace {
    uint32_t engine;
    std::filesystem::path path;
  };

  uint32_t node = 0;
  uint64_t id = 0;
  std::string target;
  std::vector<Trace> traces;
};

// Sees what one dispatch's traces hold, an engine at a time.
class DispatchWatcher : public decode::Listener, public decode::PathListener {
 public:
  virtual void begin(uint32_t /*engine*/) {}
  virtual void end(const decode::Summary&) {}
  virtual void finish(const std::vector<decode::FunctionStats>&) {}
};

struct Watching {
  // Both may be empty.
  std::function<std::unique_ptr<DispatchWatcher>(const TracedDispatch&)> begin;
  std::function<void(const std::vector<decode::FunctionStats>&)> end;
};

// For these records folders, but those of simulated GPUs that did not execute their kernels.
// What cannot be read becomes a notice.
TracedCode traced_code(const std::vector<std::filesystem::path>& records, const Watching& watching = {});

}  // namespace aqlprof::results
