// The tables that end a run.
#pragma once

#include <string>

#include "profiler/results/statistics.h"

namespace aqlprof::writers {

// Time, occupancy and the mean of each counter, for each kernel. Columns past `width` go on in a table below.
std::string kernel_table(const results::Results& results, const results::Statistics& statistics,
                         size_t width);

// The figures of the statistics files: those of each family, and those of domain_stats.csv.
std::string summary_tables(const results::Results& results, const results::Statistics& statistics,
                           size_t width);
std::string domain_table(const results::Results& results, const results::Statistics& statistics,
                         size_t width);

}  // namespace aqlprof::writers
