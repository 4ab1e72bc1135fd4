// Any words disassemble to whole lines.
#include <cstdlib>
#include <cstring>
#include <vector>

#include "library/hw/chip.h"
#include "library/pm4/disassemble.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace aqlprof;
  static const hw::RegisterMap registers = hw::register_map(hw::target("gfx90a"));
  std::vector<uint32_t> words(size / 4);
  if (words.empty()) return 0;
  std::memcpy(words.data(), data, 4 * words.size());
  if (!pm4::disassemble(words, registers).ends_with('\n')) std::abort();
  return 0;
}
