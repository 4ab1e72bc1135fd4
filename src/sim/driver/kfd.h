// /dev/kfd, the compute driver's device.
#pragma once

namespace aqlprof::sim::driver {

// Answers an ioctl. Returns 0, or an errno.
int kfd_request(unsigned long request, void* argument);

}  // namespace aqlprof::sim::driver
