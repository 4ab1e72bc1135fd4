// The way to the HSA runtime itself, from which we learn what it does not tell the driver.
#pragma once

// The runtime's own definition, even of a function that we stand in front of. Null if none is loaded.
#define RUNTIME(function) \
  reinterpret_cast<decltype(&(function))>(::aqlprof::sim::driver::runtime_symbol(#function))

namespace aqlprof::sim::driver {

void* runtime_symbol(const char* name);

// Says which of the chips the runtime that is starting up will leave out.
void report_unknown_targets();

}  // namespace aqlprof::sim::driver
