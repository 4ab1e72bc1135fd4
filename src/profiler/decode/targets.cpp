#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <utility>
#include <vector>

#include "profiler/decode/decoder.h"

namespace aqlprof::decode {

Generation generation_of(std::string_view target) {
  // Named one by one, since a number tells nothing: gfx1250 does not write gfx12's tokens.
  const std::pair<Generation, std::vector<std::string_view>> families[] = {
      {Generation::kGfx9,
       {"gfx9", "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90a", "gfx90c", "gfx940",
        "gfx941", "gfx942", "gfx950"}},
      {Generation::kGfx10,
       {"gfx10", "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx1030", "gfx1031", "gfx1032", "gfx1033",
        "gfx1034", "gfx1035", "gfx1036"}},
      {Generation::kGfx11,
       {"gfx11", "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"}},
      {Generation::kGfx12, {"gfx12", "gfx1200", "gfx1201"}},
  };

  std::string name(target.substr(0, target.find(':')));
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  std::string known;
  for (const auto& [generation, names] : families) {
    if (std::ranges::find(names, name) != names.end()) return generation;
    known += fmt::format(" {}", fmt::join(names, " "));
  }
  throw std::invalid_argument(
      fmt::format("cannot decode traces of {:?}; the decoder knows{}", target, known));
}

}  // namespace aqlprof::decode
