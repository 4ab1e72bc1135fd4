// What the embedded files of data/ say about one target.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "profiler/metrics/definitions.h"

namespace aqlprof::metrics {

struct Traits {
  std::set<std::string> families;                         // those that hold the target
  std::map<std::string, std::vector<std::string>> rules;  // the blocks under each rule
  std::map<std::string, double> properties;
  std::map<std::string, std::string> descriptions;  // by block, like the next
  std::map<std::string, std::string> caveats;

  bool follows(const std::string& block, const std::string& rule) const;
};

Traits builtin_traits(const std::string& target);
std::vector<Definition> builtin_definitions(const std::string& target);

}  // namespace aqlprof::metrics
