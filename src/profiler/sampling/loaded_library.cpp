#include "profiler/sampling/loaded_library.h"

#include <link.h>

#include <utility>

namespace aqlprof::sampling {

LoadedLibrary::LoadedLibrary(std::string_view stem) {
  std::pair search(stem, &path_);
  dl_iterate_phdr(
      [](dl_phdr_info* loaded, size_t /*size*/, void* data) {
        const auto& [wanted, found] = *static_cast<decltype(search)*>(data);
        const std::string_view path = loaded->dlpi_name;
        if (!path.substr(path.rfind('/') + 1).starts_with(wanted)) return 0;
        *found = path;
        return 1;
      },
      &search);
  if (void* handle = path_.empty() ? nullptr : dlopen(path_.c_str(), RTLD_LAZY | RTLD_NOLOAD))
    handle_.reset(handle, dlclose);
}

}  // namespace aqlprof::sampling
