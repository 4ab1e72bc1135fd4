// Opens libaqlprof-llvm.so when it is first needed.
#pragma once

#include "isa/llvm/interface.h"

namespace aqlprof::isa::plugin {

// Throws std::runtime_error if the plug-in is not installed.
void* find_function(const char* name);

}  // namespace aqlprof::isa::plugin

// A function of interface.h.
#define AQLPROF_LLVM(name)                                                      \
  ([] {                                                                         \
    static void* const function = plugin::find_function("aqlprof_llvm_" #name); \
    return reinterpret_cast<decltype(&plugin::aqlprof_llvm_##name)>(function);  \
  }())
