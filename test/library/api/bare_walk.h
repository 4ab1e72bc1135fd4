// The least that a library can do to deliver samples. It is a shared library too, since some CPUs take
// longer over a call from a library into the program than over one within the program.
#pragma once

#include <span>

#include "aqlprofile-sdk/aql_profile_v2.h"

[[gnu::visibility("default")]] void bare_walk(std::span<const uint64_t> values,
                                              aqlprofile_pmc_data_callback_t visit, void* user);
