#include <llvm-c/Target.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/TargetParser.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "isa/llvm/interface.h"

namespace aqlprof::isa::plugin {
namespace {

// LLVM 22 takes a triple where older ones take its name.
#if LLVM_VERSION_MAJOR >= 22
const llvm::Triple kTriple("amdgcn-amd-amdhsa");
#else
const std::string kTriple("amdgcn-amd-amdhsa");
#endif

const llvm::Target& amdgcn() {
  static const llvm::Target* const target = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    std::string error;
    return llvm::TargetRegistry::lookupTarget(kTriple, error);
  }();
  return *target;
}

// LLVM 22 crashes when an instruction asks for a literal that lies past the code, or past the longest
// instruction of its target. So it always gets this many bytes, and we check the length afterwards.
constexpr size_t kWindow = 32;

struct WideWindow : llvm::MCAsmInfo {
  WideWindow() { MaxInstLength = kWindow; }
};

// LLVM reads these reserved values, and crashes when it prints them.
bool has_reserved_sdwa_field(const std::array<uint8_t, kWindow>& code) {
  constexpr int kCompare = 0x3e;  // which has a destination register in place of dst_sel and dst_unused
  const bool bad_destination = (code[5] & 7) == 7 || (code[5] >> 3 & 3) == 3;
  return (code[6] & 7) == 7 || (code[7] & 7) == 7 || (code[3] >> 1 != kCompare && bad_destination);
}

}  // namespace

struct Decoder {
  Decoder(const char* target, const std::string& features)
      : subtarget(amdgcn().createMCSubtargetInfo(kTriple, target, features)) {}

  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCRegisterInfo> registers{amdgcn().createMCRegInfo(kTriple)};
  std::unique_ptr<llvm::MCInstrInfo> opcodes{amdgcn().createMCInstrInfo()};
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCAsmInfo> dialect{amdgcn().createMCAsmInfo(*registers, kTriple, options)};
  WideWindow window;
  llvm::MCContext context{subtarget->getTargetTriple(), &window, registers.get(), subtarget.get()};
  std::unique_ptr<llvm::MCDisassembler> reader{amdgcn().createMCDisassembler(*subtarget, context)};
  std::unique_ptr<llvm::MCInstPrinter> printer{
      amdgcn().createMCInstPrinter(subtarget->getTargetTriple(), 0, *dialect, *opcodes, *registers)};
  std::string text;
};

Decoder* aqlprof_llvm_open_decoder(const char* target, uint32_t wave_size) {
  // LLVM ends the process when it is asked for a target that it cannot disassemble.
  const unsigned major = llvm::AMDGPU::getIsaVersion(target).Major;
  if (major < 9) return nullptr;
  std::string features = major >= 10 && wave_size == 32 ? "+wavefrontsize32" : "+wavefrontsize64";
  if (major >= 11) features += ",+real-true16";  // or the halves of registers are not shown
  return new Decoder(target, features);
}

void aqlprof_llvm_close_decoder(Decoder* decoder) { delete decoder; }

uint32_t aqlprof_llvm_decode(Decoder* decoder, const uint8_t* code, size_t size, const char** text) {
  std::array<uint8_t, kWindow> window{};
  std::copy_n(code, std::min(size, kWindow), window.begin());
  llvm::MCInst instruction;
  uint64_t length = 0;
  llvm::raw_null_ostream comments;
  const auto status = decoder->reader->getInstruction(instruction, length, window, 0, comments);
  if (status == llvm::MCDisassembler::Fail || length > size ||
      length > decoder->dialect->getMaxInstLength(decoder->subtarget.get())) {
    return 0;
  }
  if (decoder->opcodes->getName(instruction.getOpcode()).contains("_sdwa") &&
      has_reserved_sdwa_field(window)) {
    return 0;
  }
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  decoder->printer->printInst(&instruction, 0, "", *decoder->subtarget, stream);
  decoder->text = llvm::StringRef(printed).trim();
  *text = decoder->text.c_str();
  return length;
}

}  // namespace aqlprof::isa::plugin
