// What the self-test asks of a GPU, and how each answer is judged against the known launch.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include "profiler/records/job.h"
#include "profiler/results/run.h"

namespace aqlprof::selftest {

struct Finding {
  bool passed = false;
  std::string text;
};

// Both functions may throw std::exception.
struct Check {
  std::string_view title;
  records::GpuJob (*job)(const results::Agent& gpu);
  Finding (*judge)(const results::Agent& gpu, const std::filesystem::path& records);
  bool needs_execution = false;  // of kInstructions, which the simulator gives only with --execute
  // Whether the GPU, the runtime or the driver lacks what is checked, which is no failure.
  bool (*is_absent)(const std::filesystem::path& records) = nullptr;
};

// In order. The first uses none of the library's packets, and so tells their faults from the machine's.
extern const std::array<Check, 5> kChecks;

uint32_t generation(const results::Agent& gpu);

}  // namespace aqlprof::selftest
