#include "profiler/tool/host/loaded.h"

#include <dlfcn.h>

#include "base/loaded_objects.h"

namespace aqlprof::tool {
namespace {

thread_local bool finding_loaded = false;

struct LoadedLibrary {
  std::string_view wanted;
  std::string path;
  std::string soname;
};

LoadedLibrary look_for(std::string_view library) {
  LoadedLibrary found{library};
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* data) {
        auto& result = *static_cast<LoadedLibrary*>(data);
        const std::string_view path = object->dlpi_name;
        const std::string_view file = path.substr(path.rfind('/') + 1);
        if (!file.starts_with(result.wanted)) return 0;
        const char* soname = aqlprof_dynamic_name(object, DT_SONAME, "");
        result.path = path;
        result.soname = soname != nullptr ? soname : file;
        return 1;
      },
      &found);
  return found;
}

}  // namespace

void* find_loaded(std::string_view library, const char* symbol) {
  const std::string path = look_for(library).path;
  void* handle = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  finding_loaded = true;
  void* function = dlsym(handle, symbol);
  finding_loaded = false;
  if (function == nullptr) dlerror();  // The program must not find our error.
  return function;
}

std::string soname_of_loaded(std::string_view library) { return look_for(library).soname; }

void keep_loaded(void* function) {
  if (Dl_info info{}; dladdr(function, &info) != 0) dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

bool is_finding_loaded() { return finding_loaded; }

}  // namespace aqlprof::tool
