// Libraries that the program has loaded, privately or not, by the start of their file's name.
#pragma once

#include <string>
#include <string_view>

namespace aqlprof::tool {

// Null if there is none. The library then stays loaded.
void* find_loaded(std::string_view library, const char* symbol);

// Empty if there is none.
std::string soname_of_loaded(std::string_view library);

// Keeps the library with this function from being unloaded.
void keep_loaded(void* function);

// While it is true, dlsym must give this thread a library's own functions, and not our replacements.
bool is_finding_loaded();

}  // namespace aqlprof::tool
