#include "isa/disassembler.h"

#include <stdexcept>

#include "isa/plugin.h"

namespace aqlprof::isa {

struct Disassembler::State {
  std::unique_ptr<plugin::Decoder, void (*)(plugin::Decoder*)> decoder;
};

Disassembler::Disassembler(std::string_view target, uint32_t wave_size) {
  const std::string name(target);
  state_ = std::make_unique<State>(
      State{{AQLPROF_LLVM(open_decoder)(name.c_str(), wave_size), AQLPROF_LLVM(close_decoder)}});
  if (!state_->decoder) {
    throw std::runtime_error(
        "LLVM " AQLPROF_LLVM_VERSION ", with which aqlprof was built, cannot read code for " + name);
  }
}

Disassembler::~Disassembler() = default;

std::optional<Disassembly> Disassembler::first(std::span<const std::byte> code) {
  const char* text = nullptr;
  const uint32_t size = AQLPROF_LLVM(decode)(
      state_->decoder.get(), reinterpret_cast<const uint8_t*>(code.data()), code.size(), &text);
  if (size == 0) return std::nullopt;
  return Disassembly{size, text};
}

}  // namespace aqlprof::isa
