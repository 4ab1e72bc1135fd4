#include "bare_walk.h"

void bare_walk(std::span<const uint64_t> values, aqlprofile_pmc_data_callback_t visit, void* user) {
#pragma GCC unroll 8
  for (const uint64_t value : values) visit({}, 0, value, user);
}
