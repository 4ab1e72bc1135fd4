// What we learn from the HSA runtime itself, because it does not tell the driver.
#pragma once

namespace aqlprof::sim::driver {

// Says which of the chips the runtime that is starting up will leave out.
void report_unknown_targets();

}  // namespace aqlprof::sim::driver
