// The options that choose the summary's tables, their unit and their place.
#pragma once

#include <string>
#include <vector>

#include "profiler/run/options.h"
#include "profiler/writers/output.h"

namespace aqlprof::run {

// Adds what one job asks for. Throws std::invalid_argument.
void add_summaries(const Options& job, writers::Outputs& outputs, std::vector<std::string>& notices);

}  // namespace aqlprof::run
