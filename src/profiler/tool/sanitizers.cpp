#include "profiler/tool/sanitizers.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>
#include <system_error>
#include <vector>

// Every sanitizer that replaces the allocator has it.
extern "C" [[gnu::weak, gnu::visibility("default")]] size_t __sanitizer_get_allocated_size(
    const volatile void* block);

namespace aqlprof::tool {
namespace {

void* allocate_whole_multiple(size_t alignment, size_t size) {
  return std::aligned_alloc(alignment, (size + alignment - 1) & ~(alignment - 1));
}

// The functions that a loaded library takes from others.
class Imports {
 public:
  explicit Imports(const dl_phdr_info& library) : base_(library.dlpi_addr) {
    for (const Elf64_Phdr& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
      const uintptr_t start = base_ + segment.p_vaddr;
      if (segment.p_type == PT_DYNAMIC) entries_ = reinterpret_cast<const Elf64_Dyn*>(start);
      if (segment.p_type != PT_GNU_RELRO) continue;
      read_only_start_ = page_of(start);
      read_only_end_ = page_of(start + segment.p_memsz);
    }
  }

  void replace(std::string_view name, void* function) const {
    replace_in(DT_JMPREL, DT_PLTRELSZ, name, function);
    replace_in(DT_RELA, DT_RELASZ, name, function);
  }

 private:
  static uintptr_t page_of(uintptr_t address) { return address - address % getpagesize(); }

  static void protect(uintptr_t page, int access) {
    if (mprotect(reinterpret_cast<void*>(page), getpagesize(), access) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot adapt the runtime to a sanitizer");
  }

  uintptr_t value_of(int tag) const {
    for (const Elf64_Dyn* entry = entries_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  }

  // The loader relocates the dynamic section, unless it is read-only.
  template <typename Entry>
  const Entry* table_of(int tag) const {
    const uintptr_t address = value_of(tag);
    return reinterpret_cast<const Entry*>(address < base_ ? base_ + address : address);
  }

  void replace_in(int table_tag, int size_tag, std::string_view name, void* function) const {
    const auto* symbols = table_of<Elf64_Sym>(DT_SYMTAB);
    const auto* names = table_of<char>(DT_STRTAB);
    const size_t count = value_of(size_tag) / sizeof(Elf64_Rela);
    for (const Elf64_Rela& relocation : std::span(table_of<Elf64_Rela>(table_tag), count)) {
      if (name != names + symbols[ELF64_R_SYM(relocation.r_info)].st_name) continue;
      const uintptr_t slot = base_ + relocation.r_offset;
      const bool read_only = slot >= read_only_start_ && slot < read_only_end_;
      if (read_only) protect(page_of(slot), PROT_READ | PROT_WRITE);
      *reinterpret_cast<void**>(slot) = function;
      if (read_only) protect(page_of(slot), PROT_READ);
    }
  }

  uintptr_t base_;
  const Elf64_Dyn* entries_ = nullptr;
  uintptr_t read_only_start_ = 0;
  uintptr_t read_only_end_ = 0;
};

}  // namespace

void round_runtime_allocations() {
  if (&__sanitizer_get_allocated_size == nullptr) return;
  std::vector<Imports> runtimes;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* found) {
        const std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with("libhsa-runtime64"))
          static_cast<std::vector<Imports>*>(found)->emplace_back(*library);
        return 0;
      },
      &runtimes);
  for (const Imports& runtime : runtimes)
    runtime.replace("aligned_alloc", reinterpret_cast<void*>(&allocate_whole_multiple));
}

}  // namespace aqlprof::tool
