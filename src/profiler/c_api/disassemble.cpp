#include "aqlprof/disassemble.h"

#include <cstdio>

#include "library/hw/chip.h"
#include "library/hw/message.h"
#include "library/pm4/disassemble.h"
#include "library/pm4/format.h"
#include "profiler/c_api/guard.h"

aqlprof_status_t aqlprof_disassemble(const char* target, const uint32_t* words, size_t word_count, char* text,
                                     size_t capacity, size_t* needed) {
  using namespace aqlprof;
  return capi::guard([&] {
    if (word_count > pm4::indirect_buffer::kMaxDwords) {
      throw std::invalid_argument(aqlprof::text("the stream has ", word_count, " dwords, and the limit is ",
                                                pm4::indirect_buffer::kMaxDwords));
    }
    if (word_count != 0) capi::required(words, "words");
    if (capacity != 0) capi::required(text, "text");
    const hw::RegisterMap registers = hw::register_map(hw::target(capi::required(target, "target")));
    const std::string listing = pm4::disassemble({words, word_count}, registers);
    const size_t length = std::snprintf(text, capacity, "%s", listing.c_str());
    if (needed != nullptr) *needed = length + 1;
  });
}
