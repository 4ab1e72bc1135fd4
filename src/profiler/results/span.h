// Anything that takes time: a call, a range, a copy, an allocation, or the bare outline of a dispatch.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/results/run.h"

namespace aqlprof::results {

// One process, over all passes. Its ids are those of the first.
struct Process {
  size_t index = 0;  // in Results::processes
  size_t job = 0;    // in Results::jobs
  const Run* run = nullptr;
  size_t run_index = 0;  // in Results::runs
  uint32_t pid = 0;
  uint32_t parent_pid = 0;
  std::vector<std::string> command;
  std::string label;       // tells it from the other processes; empty if there are none
  uint64_t time_zero = 0;  // the first start on its clock

  uint64_t elapsed(uint64_t time) const { return time > time_zero ? time - time_zero : 0; }
  std::string title() const { return label.empty() ? "Host" : label; }
};

// Spans of one family share their files and their statistics.
enum class Family : uint8_t { kKernel, kHip, kHsa, kMarker, kCopy, kAllocation };

struct FamilyNames {
  std::string_view category;  // in timelines
  std::string_view file;      // this and the next are rocprofv3's
  std::string_view domain;
};

inline constexpr std::array<FamilyNames, 6> kFamilies = {{
    {"kernel", "kernel", "KERNEL_DISPATCH"},
    {"hip", "hip_api", "HIP_API"},
    {"hsa", "hsa_api", "HSA_API"},
    {"marker", "marker_api", "MARKER_API"},
    {"copy", "memory_copy", "MEMORY_COPY"},
    {"allocation", "memory_allocation", "MEMORY_ALLOCATION"},
}};

inline const FamilyNames& names_of(Family family) { return kFamilies[static_cast<size_t>(family)]; }

enum class SpanKind : uint8_t {
  kDispatch,
  kHipRuntime,
  kHipCompiler,
  kHsaCore,
  kHsaAmd,
  kHsaImage,
  kHsaFinalizer,
  kMark,
  kThreadRange,
  kProcessRange,  // any thread may end it
  kMarkerControl,
  kMarkerName,
  kCopy,
  kAllocation,
};

struct SpanTraits {
  Family family;
  std::string_view track;
  std::string_view domain;  // rocprofv3's name for it, and its number there
  uint32_t number;
  std::string_view function;  // only where the span is named by the program's own text
};

inline constexpr std::string_view kThreadTrack = "Thread";

inline constexpr std::array<SpanTraits, 14> kSpanTraits = {{
    {Family::kKernel, "Queue", "KERNEL_DISPATCH", 11},
    {Family::kHip, kThreadTrack, "HIP_RUNTIME_API_EXT", 21},
    {Family::kHip, kThreadTrack, "HIP_COMPILER_API_EXT", 22},
    {Family::kHsa, kThreadTrack, "HSA_CORE_API", 1},
    {Family::kHsa, kThreadTrack, "HSA_AMD_EXT_API", 2},
    {Family::kHsa, kThreadTrack, "HSA_IMAGE_EXT_API", 3},
    {Family::kHsa, kThreadTrack, "HSA_FINALIZE_EXT_API", 4},
    {Family::kMarker, kThreadTrack, "MARKER_CORE_RANGE_API", 32, "roctxMarkA"},
    {Family::kMarker, kThreadTrack, "MARKER_CORE_RANGE_API", 32, "roctxThreadRangeA"},
    {Family::kMarker, "Ranges of thread", "MARKER_CORE_RANGE_API", 32, "roctxProcessRangeA"},
    {Family::kMarker, kThreadTrack, "MARKER_CONTROL_API", 8},
    {Family::kMarker, kThreadTrack, "MARKER_NAME_API", 9},
    {Family::kCopy, "Copies of stream", "MEMORY_COPY", 10},
    {Family::kAllocation, "Allocations of thread", "MEMORY_ALLOCATION", 16},
}};

// A line of the timeline.
struct Track {
  size_t process = 0;
  size_t device = kHost;
  std::string_view kind;
  uint32_t number = 0;

  static constexpr size_t kHost = SIZE_MAX;

  std::string title() const { return std::string(kind) + ' ' + std::to_string(number); }
  // Two of a thread's spans are apart, or one lies inside the other. Those of other tracks overlap freely.
  bool nests() const { return kind == kThreadTrack; }
  auto operator<=>(const Track&) const = default;
};

struct Span {
  const Process& process;
  SpanKind kind;
  const std::string& name;  // of the kernel or function; a marker's text; a copy's direction
  size_t name_index;        // in Results::names
  uint64_t start;
  uint64_t duration;
  uint32_t thread = 0;
  uint64_t correlation = 0;  // a call's own number; for a dispatch, a copy or an allocation, that of its call
  uint64_t parent = 0;       // the number of the call or range round this one
  uint32_t stream = 0;
  size_t device = Track::kHost;  // this and the next are a dispatch's
  uint32_t queue = 0;
  const Agent* source = nullptr;       // of a copy; null if unknown
  const Agent* destination = nullptr;  // of a copy or an allocation
  uint64_t bytes = 0;
  uint64_t address = 0;
  bool pageable = false;  // the copy is from or to host memory that is not pinned

  uint64_t end() const { return start + duration; }
  const SpanTraits& traits() const { return kSpanTraits[static_cast<size_t>(kind)]; }
  Family family() const { return traits().family; }
  std::string_view operation() const {
    return traits().function.empty() ? std::string_view(name) : traits().function;
  }
  bool moves_or_allocates() const { return kind == SpanKind::kCopy || kind == SpanKind::kAllocation; }
  Track track() const {
    const uint32_t number = kind == SpanKind::kDispatch ? queue : kind == SpanKind::kCopy ? stream : thread;
    return {process.index, device, traits().track, number};
  }
};

}  // namespace aqlprof::results
