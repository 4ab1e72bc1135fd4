// Puts into words what a program of rules has worked out.
#pragma once

#include <string>
#include <vector>

#include "profiler/analysis/analysis.h"
#include "profiler/analysis/program.h"

namespace aqlprof::analysis {

// Undefined values go last.
inline bool is_greater(double a, double b) {
  return a > b || (metrics::is_undefined(b) && !metrics::is_undefined(a));
}

std::string text_of(const Program& program, const Sentence& sentence);

// Keeps the most costly first.
void add_finding(std::vector<Finding>& findings, const Program& program, const FindingRule& rule,
                 double cost);

}  // namespace aqlprof::analysis
