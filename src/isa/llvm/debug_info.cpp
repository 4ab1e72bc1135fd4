#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "isa/llvm/interface.h"

namespace aqlprof::isa::plugin {
namespace {

// LLVM crashes on a value of an unknown form, and on one that follows the end of its section. These walk the
// values that it will read.

bool skip(llvm::dwarf::Form form, const llvm::DataExtractor& data, uint64_t& at,
          llvm::dwarf::FormParams sizes) {
  const uint64_t start = at;
  return llvm::DWARFFormValue::skipValue(form, data, &at, sizes) && at >= start && at <= data.size();
}

bool has_sound_entries(const llvm::DWARFUnit& unit) {
  const llvm::DWARFDataExtractor data = unit.getDebugInfoExtractor();
  const llvm::DWARFAbbreviationDeclarationSet* kinds = unit.getAbbreviations();
  for (uint64_t at = unit.getOffset() + unit.getHeaderSize(); at < unit.getNextUnitOffset();) {
    const uint64_t start = at;
    const uint64_t code = data.getULEB128(&at);
    if (code == 0 && at > start) continue;
    const auto* kind = kinds != nullptr ? kinds->getAbbreviationDeclaration(code) : nullptr;
    if (kind == nullptr || at == start) return false;
    for (const auto& attribute : kind->attributes()) {
      if (!skip(attribute.Form, data, at, unit.getFormParams())) return false;
    }
  }
  return true;
}

bool has_sound_file_tables(llvm::DWARFUnit& unit) {
  const auto start = llvm::dwarf::toSectionOffset(unit.getUnitDIE().find(llvm::dwarf::DW_AT_stmt_list));
  if (!start) return true;
  const llvm::DWARFObject& object = unit.getContext().getDWARFObj();
  const llvm::DWARFDataExtractor data(object, object.getLineSection(), true, sizeof(uint64_t));
  uint64_t at = *start;
  const llvm::dwarf::DwarfFormat format = data.getInitialLength(&at).second;
  const llvm::dwarf::FormParams sizes{data.getU16(&at), data.getU8(&at), format};
  if (sizes.Version < 5) return true;
  if (sizes.AddrSize != sizeof(uint64_t)) return false;
  at += sizes.getDwarfOffsetByteSize() + 6;  // to opcode_base
  const uint8_t opcodes = data.getU8(&at);
  at += std::max(opcodes, uint8_t{1}) - 1;
  if (at > data.size()) return false;
  for (int table = 0; table < 2; ++table) {
    std::vector<llvm::dwarf::Form> forms(data.getU8(&at));
    for (llvm::dwarf::Form& form : forms) {
      data.getULEB128(&at);
      form = static_cast<llvm::dwarf::Form>(data.getULEB128(&at));
    }
    const uint64_t entries = data.getULEB128(&at);
    if (entries > data.size()) return false;
    for (uint64_t index = 0; index < entries * forms.size(); ++index) {
      if (!skip(forms[index % forms.size()], data, at, sizes)) return false;
    }
  }
  return true;
}

}  // namespace

struct Dwarf {
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
  std::unique_ptr<llvm::DWARFContext> context;  // null if the sections are damaged
};

Dwarf* aqlprof_llvm_open_dwarf(const Section* sections, size_t count) {
  auto* dwarf = new Dwarf;
  for (const Section& section : llvm::ArrayRef(sections, count)) {
    dwarf->sections[section.name + 1] =
        llvm::MemoryBuffer::getMemBuffer(llvm::StringRef(section.bytes, section.size), "", false);
  }
  dwarf->context = llvm::DWARFContext::create(dwarf->sections, sizeof(uint64_t), true, llvm::consumeError,
                                              llvm::consumeError);
  if (!llvm::all_of(dwarf->context->compile_units(),
                    [](auto& unit) { return has_sound_entries(*unit) && has_sound_file_tables(*unit); })) {
    dwarf->context.reset();
  }
  return dwarf;
}

void aqlprof_llvm_close_dwarf(Dwarf* dwarf) { delete dwarf; }

void aqlprof_llvm_find_lines(Dwarf* dwarf, uint64_t address, LineReceiver* receiver, void* context) {
  if (!dwarf->context) return;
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

char* aqlprof_llvm_demangle(const char* name) {
  // The demangler would take a short name, such as "f", for a type.
  return llvm::StringRef(name).starts_with("_Z") ? llvm::itaniumDemangle(name) : nullptr;
}

}  // namespace aqlprof::isa::plugin
