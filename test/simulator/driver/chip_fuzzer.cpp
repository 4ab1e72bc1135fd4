#include <cstdlib>
#include <stdexcept>

#include "simulator/machine/chip.h"

// Any text is refused with a message, or gives a chip that survives being written and read again.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace aqlprof::sim;
  Chip chip;
  try {
    chip = parse_chip({data, size}, "input");
  } catch (const std::runtime_error&) {
    return 0;
  }
  const std::string text = describe_chip(chip);
  if (describe_chip(parse_chip(text, "output")) != text) std::abort();
  return 0;
}
