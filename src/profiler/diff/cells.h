// A change in words, the same in the table, the Markdown and the page.
#pragma once

#include <string>

#include "profiler/diff/comparison.h"

namespace aqlprof::diff {

// A value of the change's quantity.
std::string amount(const Change& change, double value);

std::string name_cell(const Change& change);
std::string mean_cell(const Change& change, const Figures& figures);
std::string spread_cell(const Change& change, const Figures& figures);
std::string change_cell(const Change& change);
std::string verdict_cell(const Change& change);

}  // namespace aqlprof::diff
