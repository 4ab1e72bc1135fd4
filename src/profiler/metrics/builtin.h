// What the embedded files of data/ say about one target.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "profiler/metrics/definitions.h"

namespace aqlprof::metrics {

struct Traits {
  std::vector<std::string> blocks;                        // candidates, of which the target has some
  std::map<std::string, std::vector<std::string>> rules;  // the blocks under each rule
  std::map<std::string, double> properties;
};

Traits builtin_traits(const std::string& target);
std::vector<Definition> builtin_definitions(const std::string& target);

}  // namespace aqlprof::metrics
