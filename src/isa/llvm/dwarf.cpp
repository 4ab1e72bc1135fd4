#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>

#include "isa/llvm/interface.h"

namespace aqlprof::isa::plugin {

struct Dwarf {
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
  std::unique_ptr<llvm::DWARFContext> context;
};

Dwarf* aqlprof_llvm_open_dwarf(const Section* sections, size_t count) {
  auto* dwarf = new Dwarf;
  for (const Section& section : llvm::ArrayRef(sections, count)) {
    dwarf->sections[section.name + 1] =
        llvm::MemoryBuffer::getMemBuffer(llvm::StringRef(section.bytes, section.size), "", false);
  }
  dwarf->context = llvm::DWARFContext::create(dwarf->sections, sizeof(uint64_t), true, llvm::consumeError,
                                              llvm::consumeError);
  return dwarf;
}

void aqlprof_llvm_close_dwarf(Dwarf* dwarf) { delete dwarf; }

void aqlprof_llvm_find_lines(Dwarf* dwarf, uint64_t address, LineReceiver* receiver, void* context) {
  using Wanted = llvm::DILineInfoSpecifier;
  const llvm::DIInliningInfo frames = dwarf->context->getInliningInfoForAddress(
      {address}, Wanted(Wanted::FileLineInfoKind::AbsoluteFilePath, Wanted::FunctionNameKind::ShortName));
  for (uint32_t index = 0; index < frames.getNumberOfFrames(); ++index) {
    const llvm::DILineInfo& frame = frames.getFrame(index);
    if (frame.FileName == llvm::DILineInfo::BadString) continue;
    const bool named = frame.FunctionName != llvm::DILineInfo::BadString;
    receiver(context, named ? frame.FunctionName.c_str() : "", frame.FileName.c_str(), frame.Line);
  }
}

}  // namespace aqlprof::isa::plugin
