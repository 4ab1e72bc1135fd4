// What libaqlprof-llvm.so offers. It has a C++ runtime of its own, so only plain data crosses.
#pragma once

#include <cstddef>
#include <cstdint>

namespace aqlprof::isa::plugin {

struct Decoder;
struct Dwarf;

struct Section {
  const char* name;  // such as ".debug_line"
  const char* bytes;
  size_t size;
};

using LineReceiver = void(void* context, const char* function, const char* file, uint32_t line);

extern "C" {

// Null if LLVM does not know the target.
Decoder* aqlprof_llvm_open_decoder(const char* target, uint32_t wave_size);
void aqlprof_llvm_close_decoder(Decoder* decoder);
// The first instruction's size, or 0 if there is none. Its text lasts until the next call.
uint32_t aqlprof_llvm_decode(Decoder* decoder, const uint8_t* code, size_t size, const char** text);

// The sections' bytes must outlive the result.
Dwarf* aqlprof_llvm_open_dwarf(const Section* sections, size_t count);
void aqlprof_llvm_close_dwarf(Dwarf* dwarf);
// The address's own line, then that of each call that it was inlined into.
void aqlprof_llvm_find_lines(Dwarf* dwarf, uint64_t address, LineReceiver* receiver, void* context);

// Null if the name is not mangled. The caller frees the result.
char* aqlprof_llvm_demangle(const char* name);
}

}  // namespace aqlprof::isa::plugin
