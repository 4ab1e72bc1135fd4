// /dev/kfd, the compute driver's device.
#pragma once

namespace aqlprof::sim::driver {

// Answers an ioctl. Returns 0, or an errno.
int kfd_request(unsigned long request, void* argument);

// Takes the executable flag from the allocation that holds this address.
void forbid_execution(const void* address);

}  // namespace aqlprof::sim::driver
