// What a dispatch has in NAME_results.json and in a row, but for its counters.
#pragma once

#include <filesystem>

#include "base/json_writer.h"
#include "profiler/results/results.h"

namespace aqlprof::writers {

// Writes fields of the open object. Files are named as from `folder`, unless that is empty.
void write_dispatch(JsonWriter& json, const results::Row& row, const std::filesystem::path& folder);

}  // namespace aqlprof::writers
