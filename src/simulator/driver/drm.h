// The render nodes, /dev/dri/renderD<minor>.
#pragma once

#include <cstdint>
#include <optional>

namespace aqlprof::sim::driver {

std::optional<uint32_t> gpu_of_render_node(int fd);

// Answers an ioctl. Returns 0, or an errno.
int render_request(uint32_t gpu, unsigned long request, void* argument);

}  // namespace aqlprof::sim::driver
