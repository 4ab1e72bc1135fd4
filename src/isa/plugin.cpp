#include "isa/plugin.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <stdexcept>
#include <string>

namespace aqlprof::isa::plugin {
namespace {

constexpr const char* kFile = "libaqlprof-llvm.so";

// From another plug-in, a library, the installed command, and the programs of a build tree.
constexpr const char* kFolders[] = {".",
                                    "aqlprof",
                                    (AQLPROF_BIN_TO_LIB "/aqlprof"),
                                    "../lib/aqlprof",
                                    "../../lib/aqlprof",
                                    "../../../lib/aqlprof"};

std::filesystem::path own_folder() {
  Dl_info ignored;
  link_map* binary = nullptr;
  dladdr1(&kFolders, &ignored, reinterpret_cast<void**>(&binary), RTLD_DL_LINKMAP);
  return std::filesystem::canonical(*binary->l_name != '\0' ? binary->l_name : "/proc/self/exe")
      .parent_path();
}

void* open_plugin() {
  const std::filesystem::path start = own_folder();
  for (const char* folder : kFolders) {
    const std::filesystem::path path = start / folder / kFile;
    if (!std::filesystem::exists(path)) continue;
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    throw std::runtime_error(dlerror());
  }
  throw std::runtime_error(std::string(kFile) + ", which reads machine code, is not installed with " +
                           start.string());
}

}  // namespace

void* find_function(const char* name) {
  static void* const library = open_plugin();
  if (void* function = dlsym(library, name)) return function;
  throw std::runtime_error(dlerror());
}

}  // namespace aqlprof::isa::plugin
