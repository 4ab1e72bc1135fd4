#include "simulator/execute/architecture.h"

#include <stdexcept>
#include <utility>

#include "base/parse.h"

namespace aqlprof::sim::execute {

Architecture::Architecture(std::string name) : target(std::move(name)) {
  if (target.starts_with("gfx")) major = whole_number(target.substr(3, target.size() - 5), 12).value_or(0);
  if (major < 9) throw std::invalid_argument("the simulator cannot execute the code of " + target);
  cdna = target == "gfx908"            ? 1
         : target == "gfx90a"          ? 2
         : target.starts_with("gfx94") ? 3
         : target == "gfx950"          ? 4
                                       : 0;
}

}  // namespace aqlprof::sim::execute
