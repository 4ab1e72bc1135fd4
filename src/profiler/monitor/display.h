// The forms in which the monitor writes its readings.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "profiler/monitor/watch.h"

namespace aqlprof::monitor {

struct Heading {
  std::string name;
  std::string unit;
  bool adds_up = false;
  bool sees_all_work = true;
};

struct WatchedGpu {
  uint32_t number = 0;
  std::string target;
  bool simulated = false;
  std::vector<Heading> headings;  // of the readings' values
  Reading latest;
  Reading whole;  // of all intervals so far
};

class Display {
 public:
  virtual ~Display() = default;

  // The text for the latest interval. `epoch` is the start of the readings' time, in seconds since 1970.
  virtual std::string interval(std::span<const WatchedGpu> gpus, double epoch) = 0;
  virtual std::string ending(std::span<const WatchedGpu> /*gpus*/) { return ""; }
};

enum class Format : uint8_t { kTable, kCsv, kJsonLines, kPrometheus };

std::unique_ptr<Display> make_display(Format format);

}  // namespace aqlprof::monitor
