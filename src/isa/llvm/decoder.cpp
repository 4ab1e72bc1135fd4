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

}  // namespace

struct Decoder {
  Decoder(const char* target, const char* features)
      : subtarget(amdgcn().createMCSubtargetInfo(kTriple, target, features)) {}

  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCRegisterInfo> registers{amdgcn().createMCRegInfo(kTriple)};
  std::unique_ptr<llvm::MCInstrInfo> opcodes{amdgcn().createMCInstrInfo()};
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCAsmInfo> dialect{amdgcn().createMCAsmInfo(*registers, kTriple, options)};
  llvm::MCContext context{subtarget->getTargetTriple(), dialect.get(), registers.get(), subtarget.get()};
  std::unique_ptr<llvm::MCDisassembler> reader{amdgcn().createMCDisassembler(*subtarget, context)};
  std::unique_ptr<llvm::MCInstPrinter> printer{
      amdgcn().createMCInstPrinter(subtarget->getTargetTriple(), 0, *dialect, *opcodes, *registers)};
  std::string text;
};

Decoder* aqlprof_llvm_open_decoder(const char* target, uint32_t wave_size) {
  // LLVM ends the process when it is asked for a target that it cannot disassemble.
  const unsigned major = llvm::AMDGPU::getIsaVersion(target).Major;
  if (major < 9) return nullptr;
  return new Decoder(target, major == 9 ? "" : wave_size == 32 ? "+wavefrontsize32" : "+wavefrontsize64");
}

void aqlprof_llvm_close_decoder(Decoder* decoder) { delete decoder; }

uint32_t aqlprof_llvm_decode(Decoder* decoder, const uint8_t* code, size_t size, const char** text) {
  llvm::MCInst instruction;
  uint64_t length = 0;
  llvm::raw_null_ostream comments;
  if (decoder->reader->getInstruction(instruction, length, {code, size}, 0, comments) ==
      llvm::MCDisassembler::Fail) {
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
