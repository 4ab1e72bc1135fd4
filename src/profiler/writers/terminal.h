// The tables that end a run.
#pragma once

#include <memory>
#include <string>

#include "base/output_file.h"
#include "profiler/results/statistics.h"
#include "profiler/writers/output.h"

namespace aqlprof::writers {

// Time, occupancy and the mean of each counter, for each kernel. Columns past `width` go on in a table below.
std::string kernel_table(const results::Results& results, const results::Statistics& statistics,
                         size_t width);

// The figures of the statistics files, in the tables that `outputs` asks for: as text, or in a file.
std::string summary_tables(const results::Results& results, const results::Statistics& statistics,
                           const Outputs& outputs, size_t width);
std::unique_ptr<results::Sink> summary_text(OutputFile& file, const results::Statistics& statistics,
                                            const Outputs& outputs);

// Those of domain_stats.csv.
std::string domain_table(const results::Results& results, const results::Statistics& statistics,
                         TimeUnit unit, size_t width);

}  // namespace aqlprof::writers
