// An analysis as text and as JSON. docs/analysis.md describes both.
#pragma once

#include <cstddef>

#include "base/json_writer.h"
#include "profiler/analysis/analysis.h"

namespace aqlprof::analysis {

struct TextOptions {
  size_t width = 100;
  size_t kernels = 0;    // the most that are shown in full
  bool brief = false;    // only what bounds each, and its findings
  size_t processes = 1;  // the most whose wall time is shown
};

void write_text(TextOutput& out, const Analysis& analysis, const TextOptions& options);
void write_json(JsonWriter& json, const Analysis& analysis);

}  // namespace aqlprof::analysis
