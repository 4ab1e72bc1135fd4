// Machine code to assembly text, by LLVM.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "isa/llvm/interface.h"

namespace aqlprof::isa {

struct Disassembly {
  uint32_t size = 0;  // in bytes
  std::string text;   // such as "v_add_f32_e32 v0, v1, v2"
};

// For one thread at a time.
class Disassembler {
 public:
  // Throws std::runtime_error if LLVM does not know the target, such as "gfx90a".
  Disassembler(std::string_view target, uint32_t wave_size);

  // The instruction that the code starts with. Empty if it starts with none.
  std::optional<Disassembly> first(std::span<const std::byte> code);

 private:
  std::unique_ptr<plugin::Decoder, void (*)(plugin::Decoder*)> decoder_;
};

}  // namespace aqlprof::isa
