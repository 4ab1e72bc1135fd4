// Merged results, as a stream of records on tracks, and what is known at its end.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profiler/metrics/evaluator.h"
#include "profiler/records/records.h"
#include "profiler/results/occupancy.h"
#include "profiler/results/origin.h"
#include "profiler/results/run.h"
#include "profiler/results/span.h"

namespace aqlprof::results {

inline uint64_t volume(const std::array<uint32_t, 3>& size) { return uint64_t{size[0]} * size[1] * size[2]; }

// A counter or metric of one GPU.
struct Column {
  metrics::Quantity quantity;
  bool requested = false;                    // otherwise it is only the input of a metric
  std::vector<metrics::Coordinates> places;  // of its values; none if it was never collected
  std::string block;                         // of a raw counter
  Origin origin = Origin::kMeasured;
  bool streamed = false;  // it has timed samples, and no values in rows
};

// One GPU, as one process used it.
struct Device {
  size_t index = 0;  // in Results::devices
  size_t job = 0;    // in Results::jobs
  const Run* run = nullptr;
  const Process* process = nullptr;
  const Agent* agent = nullptr;
  std::string label;  // tells it from the other devices
  std::vector<Column> columns;

  std::string title() const { return label + ": " + run->product_name(*agent); }
};

// The value of one of a device's columns, from this time until its next.
struct TimedSample {
  const Device& device;
  size_t column;
  uint64_t time;
  double value;
};

// What a streamed counter counted at one place, in the interval that ended at `timestamp` of the GPU's own
// clock.
struct StreamedValue {
  const std::string& counter;
  metrics::Coordinates place;
  uint64_t timestamp;
  uint64_t count;
};

struct ThreadTrace {
  uint32_t engine = 0;
  std::filesystem::path path;
};

// One dispatch, with the values of all passes. Its times are those of the pass that traced calls, or else of
// the first that has it.
struct Row {
  const Device& device;
  const records::Dispatch& dispatch;
  const records::Kernel& kernel;
  const std::string& name;
  size_t name_index;   // in Results::names
  uint64_t id;         // differs from the dispatch's own if the first pass lacks it
  uint32_t kernel_id;  // likewise
  bool matched;        // every pass launched it, and alike
  std::optional<Occupancy> occupancy;
  const metrics::Evaluator* values;  // indexed like the device's columns; null if there are none
  std::span<const ThreadTrace> traces;
  const std::string* range;  // the innermost that was open at its launch, or null

  uint64_t duration() const { return dispatch.end > dispatch.start ? dispatch.end - dispatch.start : 0; }
  uint64_t correlation() const { return dispatch.correlation != 0 ? dispatch.correlation : id; }
  uint64_t lds_block_size() const { return (uint64_t{dispatch.lds_bytes} + 511) / 512 * 512; }
  Span span() const {
    return {.process = *device.process,
            .kind = SpanKind::kDispatch,
            .name = name,
            .name_index = name_index,
            .start = dispatch.start,
            .duration = duration(),
            .thread = dispatch.thread,
            .correlation = correlation(),
            .stream = dispatch.stream,
            .device = device.index,
            .queue = dispatch.queue};
  }

  bool has(size_t column) const {
    return values != nullptr && !device.columns[column].streamed && values->available(column) &&
           values->places(column).size() == device.columns[column].places.size();
  }
  bool reports(size_t column) const { return device.columns[column].requested && has(column); }
  bool is_counted() const {
    for (size_t column = 0; values != nullptr && column < device.columns.size(); ++column) {
      if (reports(column)) return true;
    }
    return false;
  }
};

struct Results {
  std::deque<Run> runs;  // by rank; jobs that ran the passes of one plan count as one
  // The names of separate runs, the earliest first. Their figures do not add up, as those of ranks do.
  std::vector<std::string> jobs;
  std::deque<Process> processes;
  std::deque<Device> devices;
  std::deque<std::string> names;          // of kernels and spans
  std::vector<std::string> notices;       // of the merge
  std::vector<std::string> tool_notices;  // given during the run
  uint64_t dispatches = 0;
  uint64_t spans = 0;
  uint64_t counted = 0;
  uint64_t unmatched = 0;
  bool incomplete = false;  // something was damaged or missing, as a notice says

  bool simulated() const;
  bool executed() const;
  std::vector<std::string> all_notices() const;
};

class Sink {
 public:
  virtual ~Sink() = default;

  // Each record comes once, to one of these; a sink takes the kinds that its format can hold. The records of
  // one process come together. A record's process, device and name live as long as the results; the rest,
  // only during the call.
  virtual void add(const Row&) {}
  virtual void add_span(const Span&) {}
  virtual void add_sample(const TimedSample&) {}
  // Any number of times after the row itself.
  virtual void add_streamed(const Row&, std::span<const StreamedValue>) {}

  // What the sink could not do, to join the results' notices before any sink finishes.
  virtual std::vector<std::string> notices() const { return {}; }

  // Returns the file that was written, unless it has nothing to keep.
  virtual std::optional<std::filesystem::path> finish(const Results& results) = 0;
};

// Gives every record in these records folders and databases to each sink, in memory that does not grow with
// their number.
Results merge(const std::vector<std::filesystem::path>& records, std::span<Sink* const> sinks,
              std::vector<std::string> notices = {});

}  // namespace aqlprof::results
