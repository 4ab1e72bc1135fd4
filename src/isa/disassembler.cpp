#include "isa/disassembler.h"

#include <stdexcept>

#include "isa/plugin.h"

namespace aqlprof::isa {

Disassembler::Disassembler(std::string_view target, uint32_t wave_size)
    : decoder_(AQLPROF_LLVM(open_decoder)(std::string(target).c_str(), wave_size),
               AQLPROF_LLVM(close_decoder)) {
  if (decoder_) return;
  throw std::runtime_error("LLVM " AQLPROF_LLVM_VERSION
                           ", with which aqlprof was built, cannot read code for " +
                           std::string(target));
}

std::optional<Disassembly> Disassembler::first(std::span<const std::byte> code) {
  const char* text = nullptr;
  const uint32_t size =
      AQLPROF_LLVM(decode)(decoder_.get(), reinterpret_cast<const uint8_t*>(code.data()), code.size(), &text);
  if (size == 0) return std::nullopt;
  return Disassembly{size, text};
}

}  // namespace aqlprof::isa
