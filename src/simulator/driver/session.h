// This process's link to the launcher.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "simulator/machine/chip.h"
#include "simulator/machine/variables.h"

namespace aqlprof::sim::driver {

// Where the launcher has put the machine's files; null if this process has not been told.
const char* machine_folder();

const std::vector<Chip>& machine_chips();
Mode machine_mode();

// Prints "aqlprof: MESSAGE" on stderr, without the program's buffers and locks.
void tell(std::string_view message);

// Shows the message, makes the whole run fail, and ends this process.
[[noreturn]] void fail_run(std::string_view message);

// The host's time in nanoseconds, and the same moment on the GPUs' counter.
uint64_t now_ns();
uint64_t gpu_ticks(uint64_t ns);

}  // namespace aqlprof::sim::driver
