#include "isa/elf_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace aqlprof::isa {
namespace {

// The low byte of e_flags, from LLVM's AMDGPU user guide.
constexpr std::pair<uint8_t, const char*> kMachines[] = {
    {0x2c, "gfx900"},       {0x2d, "gfx902"},          {0x2e, "gfx904"},          {0x2f, "gfx906"},
    {0x30, "gfx908"},       {0x31, "gfx909"},          {0x32, "gfx90c"},          {0x33, "gfx1010"},
    {0x34, "gfx1011"},      {0x35, "gfx1012"},         {0x36, "gfx1030"},         {0x37, "gfx1031"},
    {0x38, "gfx1032"},      {0x39, "gfx1033"},         {0x3d, "gfx1035"},         {0x3e, "gfx1034"},
    {0x3f, "gfx90a"},       {0x40, "gfx940"},          {0x41, "gfx1100"},         {0x42, "gfx1013"},
    {0x43, "gfx1150"},      {0x44, "gfx1103"},         {0x45, "gfx1036"},         {0x46, "gfx1101"},
    {0x47, "gfx1102"},      {0x48, "gfx1200"},         {0x49, "gfx1250"},         {0x4a, "gfx1151"},
    {0x4b, "gfx941"},       {0x4c, "gfx942"},          {0x4e, "gfx1201"},         {0x4f, "gfx950"},
    {0x51, "gfx9-generic"}, {0x52, "gfx10-1-generic"}, {0x53, "gfx10-3-generic"}, {0x54, "gfx11-generic"},
    {0x55, "gfx1152"},      {0x58, "gfx1153"},         {0x59, "gfx12-generic"},   {0x5a, "gfx1251"},
    {0x5d, "gfx1170"},      {0x5e, "gfx1171"},         {0x5f, "gfx9-4-generic"}};

}  // namespace

ElfFile::ElfFile(std::vector<std::byte> image) : image_(std::move(image)) {
  const std::string_view start(reinterpret_cast<const char*>(image_.data()), image_.size());
  if (start.starts_with("__CLANG_OFFLOAD_BUNDLE__") || start.starts_with("CCOB")) {
    throw std::runtime_error("it is a bundle of code objects; clang-offload-bundler takes one out");
  }
  if (!start.starts_with(ELFMAG)) throw std::runtime_error("it is not an ELF file");
  header_ = entries<Elf64_Ehdr>(0, 1, "its header")[0];
  if (header_.e_machine != EM_AMDGPU || header_.e_ident[EI_CLASS] != ELFCLASS64) {
    throw std::runtime_error("it is not for an AMD GPU");
  }
  if (header_.e_type != ET_DYN) throw std::runtime_error("it has not been linked");

  for (const Elf64_Phdr& segment :
       entries<Elf64_Phdr>(header_.e_phoff, header_.e_phnum, "its table of segments")) {
    if (segment.p_type != PT_LOAD) continue;
    if (bytes(segment).size() > segment.p_memsz || segment.p_memsz > UINT64_MAX - segment.p_vaddr) {
      throw std::runtime_error("a segment does not fit its place in memory");
    }
    segments_.push_back(segment);
  }
  sections_ = entries<Elf64_Shdr>(header_.e_shoff, header_.e_shnum, "its table of sections");
}

std::string ElfFile::target() const {
  const uint8_t machine = header_.e_flags;
  for (const auto& [number, name] : kMachines) {
    if (number == machine) return name;
  }
  throw std::runtime_error(fmt::format("it is for an unknown GPU, of ELF machine number {:#x}", machine));
}

std::span<const std::byte> ElfFile::bytes(const Elf64_Phdr& segment) const {
  return range(segment.p_offset, segment.p_filesz, "a segment");
}

std::span<const std::byte> ElfFile::bytes(const Elf64_Shdr& section) const {
  return range(section.sh_offset, section.sh_size, "a section");
}

const char* ElfFile::name(const Elf64_Shdr& section) const {
  return string(header_.e_shstrndx, section.sh_name);
}

std::vector<Elf64_Sym> ElfFile::symbols(const Elf64_Shdr& table) const {
  return entries<Elf64_Sym>(table.sh_offset, table.sh_size / sizeof(Elf64_Sym), "its table of symbols");
}

const char* ElfFile::name(const Elf64_Sym& symbol, const Elf64_Shdr& table) const {
  return string(table.sh_link, symbol.st_name);
}

std::span<const std::byte> ElfFile::range(uint64_t offset, uint64_t size, const char* what) const {
  if (offset > image_.size() || size > image_.size() - offset) {
    throw std::runtime_error(fmt::format("{} lies past its end, at {} bytes", what, image_.size()));
  }
  return std::span(image_).subspan(offset, size);
}

template <typename Entry>
std::vector<Entry> ElfFile::entries(uint64_t offset, uint64_t count, const char* what) const {
  const std::span<const std::byte> source = range(offset, count * sizeof(Entry), what);
  std::vector<Entry> result(count);
  std::copy(source.begin(), source.end(), reinterpret_cast<std::byte*>(result.data()));
  return result;
}

const char* ElfFile::string(uint32_t section, uint32_t offset) const {
  const auto table = section < sections_.size() ? bytes(sections_[section]) : std::span<const std::byte>();
  if (offset >= table.size() || table.back() != std::byte{0}) {
    throw std::runtime_error("a name lies outside its table");
  }
  return reinterpret_cast<const char*>(&table[offset]);
}

}  // namespace aqlprof::isa
