#include "base/preload.h"

namespace aqlprof {

void add_preload(Environment& environment, const std::filesystem::path& library) {
  const std::string& path = library.native();
  if (!std::filesystem::exists(library)) throw std::runtime_error("the installation lacks " + path);
  if (path.find(':') != std::string::npos) {
    throw std::runtime_error("no library can be preloaded from a path with a colon: " + path);
  }
  // A program built with AddressSanitizer would refuse to start after any preloaded library.
  constexpr const char* kAnyOrder = "verify_asan_link_order=0";
  if (!environment.contains("ASAN_OPTIONS") || !environment["ASAN_OPTIONS"].starts_with(kAnyOrder)) {
    prepend_to_list(environment, "ASAN_OPTIONS", kAnyOrder);
#ifdef AQLPROF_SANITIZER_RUNTIME
    prepend_to_list(environment, "LD_PRELOAD", AQLPROF_SANITIZER_RUNTIME);
#endif
  }
  if (path.find(' ') == std::string::npos) return append_to_list(environment, "LD_PRELOAD", path);
  // LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not.
  append_to_list(environment, "LD_LIBRARY_PATH", library.parent_path());
  append_to_list(environment, "LD_PRELOAD", library.filename());
}

}  // namespace aqlprof
