#include <fmt/format.h>

#include <stdexcept>

#include "base/words.h"
#include "library/hw/target.h"
#include "profiler/decode/decoder.h"

namespace aqlprof::decode {

Generation generation_of(std::string_view target) {
  if (const auto product = hw::find_product(target)) {
    return static_cast<Generation>(product->target.shader.generation);
  }
  const std::string name = lower_case(target.substr(0, target.find(':')));
  std::string known;
  std::string last_generation;
  for (const hw::Target& row : hw::targets()) {
    const auto generation = static_cast<Generation>(row.shader.generation);
    if (name == name_of(generation)) return generation;
    if (last_generation != name_of(generation)) known += " " + (last_generation = name_of(generation));
    known += fmt::format(" {}", row.name);
  }
  throw std::invalid_argument(
      fmt::format("cannot decode traces of {:?}; the decoder knows{}", target, known));
}

}  // namespace aqlprof::decode
