// PM4 as text, with register and field names. Any words are accepted: damage is described, not thrown.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "library/hw/registers.h"

namespace aqlprof::pm4 {

// The packet at the start of `words`, on one line with no newline.
std::string describe_packet(std::span<const uint32_t> words, const hw::RegisterMap& registers);

// One line for each packet, with its position in dwords. Packets under PRED_EXEC are indented.
std::string disassemble(std::span<const uint32_t> words, const hw::RegisterMap& registers);

// The same under a title that gives the size.
std::string disassemble(std::string_view title, std::span<const uint32_t> words,
                        const hw::RegisterMap& registers);

}  // namespace aqlprof::pm4
