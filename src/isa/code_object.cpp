#include "isa/code_object.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <stdexcept>
#include <tuple>

#include "base/escape.h"
#include "isa/elf_file.h"
#include "isa/plugin.h"

namespace aqlprof::isa {
namespace {

constexpr uint64_t kLargestCodeObject = uint64_t{4} << 30;
constexpr std::string_view kDescriptorSuffix = ".kd";

std::vector<std::byte> read_image(const std::filesystem::path& path) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error(error.message());
  if (size > kLargestCodeObject) throw std::runtime_error("it is larger than the limit of 4 GiB");
  std::vector<std::byte> image(size);
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(image.data()), static_cast<std::streamsize>(size))) {
    throw std::runtime_error(std::strerror(errno));
  }
  return image;
}

std::vector<Symbol> defined_symbols(const ElfFile& elf) {
  std::vector<Symbol> symbols;
  for (const Elf64_Shdr& table : elf.sections()) {
    if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
    for (const Elf64_Sym& symbol : elf.symbols(table)) {
      const int type = ELF64_ST_TYPE(symbol.st_info);
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE) continue;
      if (type != STT_FUNC && type != STT_OBJECT) continue;
      symbols.push_back({elf.name(symbol, table), symbol.st_value, symbol.st_size, type == STT_FUNC});
    }
  }
  const auto key = [](const Symbol& symbol) { return std::tie(symbol.address, symbol.name); };
  std::ranges::sort(symbols, {}, key);
  const auto same = [&](const Symbol& a, const Symbol& b) { return key(a) == key(b); };
  symbols.erase(std::unique(symbols.begin(), symbols.end(), same), symbols.end());
  return symbols;
}

std::vector<plugin::Section> debug_sections(const ElfFile& elf) {
  std::vector<plugin::Section> sections;
  for (const Elf64_Shdr& section : elf.sections()) {
    const char* name = elf.name(section);
    if (section.sh_type != SHT_PROGBITS || !std::string_view(name).starts_with(".debug_")) continue;
    if ((section.sh_flags & SHF_COMPRESSED) != 0) return {};
    const std::span<const std::byte> bytes = elf.bytes(section);
    sections.push_back({name, reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  return sections;
}

}  // namespace

struct CodeObject::State {
  explicit State(std::vector<std::byte> image) : elf(std::move(image)) {
    for (const Symbol& symbol : symbols) {
      if (!symbol.is_code && symbol.name.ends_with(kDescriptorSuffix)) kernels.push_back(kernel_of(symbol));
    }
  }

  Kernel kernel_of(const Symbol& symbol) const {
    Kernel kernel{symbol.name.substr(0, symbol.name.size() - kDescriptorSuffix.size()), symbol.address};
    const std::span<const std::byte> bytes = bytes_at(symbol.address);
    if (bytes.size() < sizeof(Descriptor)) {
      throw std::runtime_error(fmt::format("no segment holds the descriptor of {}", one_line(kernel.name)));
    }
    std::memcpy(&kernel.descriptor, bytes.data(), sizeof(Descriptor));
    return kernel;
  }

  std::span<const std::byte> bytes_at(uint64_t address) const {
    for (const Elf64_Phdr& segment : elf.loaded_segments()) {
      if (address - segment.p_vaddr < segment.p_filesz)
        return elf.bytes(segment).subspan(address - segment.p_vaddr);
    }
    return {};
  }

  ElfFile elf;
  std::string target = elf.target();
  std::vector<Symbol> symbols = defined_symbols(elf);
  std::vector<Kernel> kernels;
  std::vector<plugin::Section> debug = debug_sections(elf);
  std::mutex dwarf_mutex;
  std::unique_ptr<plugin::Dwarf, void (*)(plugin::Dwarf*)> dwarf{nullptr, nullptr};
};

CodeObject::CodeObject(std::span<const std::byte> image) try
    : state_(std::make_unique<State>(std::vector(image.begin(), image.end()))) {
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("cannot read a code object: {}", error.what()));
}

CodeObject::CodeObject(const std::filesystem::path& file) try
    : state_(std::make_unique<State>(read_image(file))) {
} catch (const std::runtime_error& error) {
  throw std::runtime_error(
      fmt::format("cannot read the code object {}: {}", one_line(file.string()), error.what()));
}

CodeObject::CodeObject(CodeObject&&) noexcept = default;
CodeObject& CodeObject::operator=(CodeObject&&) noexcept = default;
CodeObject::~CodeObject() = default;

const std::string& CodeObject::target() const { return state_->target; }
const std::vector<Kernel>& CodeObject::kernels() const { return state_->kernels; }
const std::vector<Symbol>& CodeObject::symbols() const { return state_->symbols; }
std::span<const std::byte> CodeObject::bytes_at(uint64_t address) const { return state_->bytes_at(address); }

const Kernel* CodeObject::kernel_at(uint64_t descriptor_address) const {
  const auto found = std::ranges::lower_bound(kernels(), descriptor_address, {}, &Kernel::descriptor_address);
  return found != kernels().end() && found->descriptor_address == descriptor_address ? &*found : nullptr;
}

const Symbol* CodeObject::symbol_at(uint64_t address) const {
  const auto next = std::ranges::upper_bound(symbols(), address, {}, &Symbol::address);
  if (next == symbols().begin()) return nullptr;
  const Symbol& symbol = next[-1];
  // Assembly often gives a function no size. It then reaches to the next symbol, or its segment's end.
  const uint64_t size = symbol.size == 0 && symbol.is_code ? bytes_at(symbol.address).size() : symbol.size;
  return address - symbol.address < size ? &symbol : nullptr;
}

std::vector<SourceLine> CodeObject::lines_at(uint64_t address) const {
  if (state_->debug.empty()) return {};
  const std::lock_guard lock(state_->dwarf_mutex);
  if (!state_->dwarf) {
    state_->dwarf = {AQLPROF_LLVM(open_dwarf)(state_->debug.data(), state_->debug.size()),
                     AQLPROF_LLVM(close_dwarf)};
  }
  std::vector<SourceLine> lines;
  const auto receive = [](void* list, const char* function, const char* file, uint32_t line) noexcept {
    static_cast<std::vector<SourceLine>*>(list)->push_back({function, file, line});
  };
  const auto find_lines = AQLPROF_LLVM(find_lines);
  find_lines(state_->dwarf.get(), address, receive, &lines);
  return lines;
}

std::vector<std::byte> CodeObject::loaded() const {
  std::vector<std::byte> memory;
  for (const Elf64_Phdr& segment : state_->elf.loaded_segments()) {
    const uint64_t end = segment.p_vaddr + segment.p_memsz;
    if (end > kLargestCodeObject)
      throw std::runtime_error("a code object needs more than the limit of 4 GiB");
    memory.resize(std::max(memory.size(), end));
    std::ranges::copy(state_->elf.bytes(segment), memory.data() + segment.p_vaddr);
  }
  return memory;
}

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text(AQLPROF_LLVM(demangle)(name.c_str()), std::free);
  return text ? text.get() : name;
}

}  // namespace aqlprof::isa
