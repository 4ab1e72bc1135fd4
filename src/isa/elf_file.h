// The tables of a code object's ELF image, each checked against the image's end.
#pragma once

#include <elf.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace aqlprof::isa {

// Everything here throws std::runtime_error for an image that is no code object, or a damaged one.
class ElfFile {
 public:
  explicit ElfFile(std::vector<std::byte> image);

  std::string target() const;
  const std::vector<Elf64_Phdr>& loaded_segments() const { return segments_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }

  std::span<const std::byte> bytes(const Elf64_Phdr& segment) const;
  std::span<const std::byte> bytes(const Elf64_Shdr& section) const;
  const char* name(const Elf64_Shdr& section) const;
  std::vector<Elf64_Sym> symbols(const Elf64_Shdr& table) const;
  const char* name(const Elf64_Sym& symbol, const Elf64_Shdr& table) const;

 private:
  std::span<const std::byte> range(uint64_t offset, uint64_t size, const char* what) const;
  template <typename Entry>
  std::vector<Entry> entries(uint64_t offset, uint64_t count, const char* what) const;
  const char* string(uint32_t section, uint32_t offset) const;

  std::vector<std::byte> image_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace aqlprof::isa
