// How the statistics are to be summed up, beyond the one table of -S.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aqlprof::writers {

struct TimeUnit {
  std::string_view symbol = "ns";
  int digits = 0;  // it is this power of ten of a nanosecond
};

struct SummaryForm {
  // A table for each, of the domains that it names, such as HIP_API.
  std::vector<std::vector<std::string_view>> groups;
  TimeUnit unit;
  bool to_standard_output = false;
  std::string file;  // unless empty, they go to NAME_<file>.txt, and not to the terminal
};

}  // namespace aqlprof::writers
