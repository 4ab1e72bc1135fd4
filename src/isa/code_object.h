// A linked code object for an AMD GPU. Its addresses are those of the ELF file, so they count from the base
// at which it was loaded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "isa/descriptor.h"

namespace aqlprof::isa {

// A function or a variable.
struct Symbol {
  std::string name;  // mangled
  uint64_t address = 0;
  uint64_t size = 0;
  bool is_code = false;
};

struct Kernel {
  std::string name;  // mangled, without ".kd"
  uint64_t descriptor_address = 0;
  Descriptor descriptor{};

  uint64_t entry() const { return descriptor_address + descriptor.entry_offset; }
};

struct SourceLine {
  std::string function;
  std::string file;   // with its folder
  uint32_t line = 0;  // 0 where the compiler merged several
};

// Threads may share one.
class CodeObject {
 public:
  // These throw std::runtime_error, which says what is wrong. The first keeps a copy of the image.
  explicit CodeObject(std::span<const std::byte> image);
  explicit CodeObject(const std::filesystem::path& file);
  CodeObject(CodeObject&&) noexcept;
  CodeObject& operator=(CodeObject&&) noexcept;
  ~CodeObject();

  // Such as "gfx90a" or "gfx11-generic".
  const std::string& target() const;
  // In the order of their addresses.
  const std::vector<Kernel>& kernels() const;
  const std::vector<Symbol>& symbols() const;

  // The kernel that has this descriptor, and the symbol that holds this address. Null if there is none.
  const Kernel* kernel_at(uint64_t descriptor_address) const;
  const Symbol* symbol_at(uint64_t address) const;
  // What the file holds from this address to the end of its segment; empty if nothing.
  std::span<const std::byte> bytes_at(uint64_t address) const;
  // The instruction's own line, then that of each call that it was inlined into. Empty if the code was built
  // without -g, or its debug information is compressed or damaged.
  std::vector<SourceLine> lines_at(uint64_t address) const;

  // What a loader would place in memory, from address 0, before it relocates.
  std::vector<std::byte> loaded() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A name that is not mangled stays as it is.
std::string demangled(const std::string& name);

}  // namespace aqlprof::isa
