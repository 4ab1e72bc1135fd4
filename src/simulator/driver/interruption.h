// Holds back Ctrl-C and SIGTERM for a moment, so that the scheduler can say where the kernels are.
#pragma once

#include <functional>

namespace aqlprof::sim::driver {

// From now on. Each signal then does what the program has set it to do.
void watch_for_interruption();

// Calls `answer` if such a signal is being held back, and then lets it go.
void if_interrupted(const std::function<void()>& answer);

}  // namespace aqlprof::sim::driver
