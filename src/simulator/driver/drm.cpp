#include "simulator/driver/drm.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "simulator/driver/session.h"
#include "simulator/machine/machine.h"

// libdrm leaves the contents of its handle to the implementation.
struct amdgpu_device {
  int fd;
  uint32_t gpu;
};

namespace aqlprof::sim::driver {
namespace {

drm_amdgpu_info_device device_info(const Chip& chip) {
  drm_amdgpu_info_device info{};
  info.device_id = chip.device_id;
  info.family = chip.family_id;
  info.num_shader_engines = chip.engines;
  info.num_shader_arrays_per_engine = chip.arrays;
  info.num_cu_per_sh = chip.cus_per_array;
  info.cu_active_number = chip.active_cus();
  info.wave_front_size = chip.rdna() ? 32 : 64;
  info.gpu_counter_freq = kCounterClockMhz * 1000;
  info.max_engine_clock = uint64_t{chip.clock_mhz} * 1000;
  // The bitmap shows the first XCC. It has four rows, so further engines continue to the right.
  for (uint32_t engine = 0; engine < chip.engines; ++engine) {
    for (uint32_t array = 0; array < chip.arrays; ++array) {
      info.cu_bitmap[engine % 4][array + engine / 4 * (chip.rdna() ? 2 : chip.arrays)] =
          chip.cu_masks[engine * chip.arrays + array];
    }
  }
  return info;
}

}  // namespace

int render_request(uint32_t gpu, unsigned long request, void* argument) {
  if (static_cast<uint32_t>(request) != DRM_IOCTL_AMDGPU_INFO) return EINVAL;
  const auto& query = *static_cast<drm_amdgpu_info*>(argument);
  if (query.query != AMDGPU_INFO_DEV_INFO || query.return_pointer == 0) return EINVAL;
  const drm_amdgpu_info_device info = device_info(machine_chips().at(gpu));
  std::memcpy(reinterpret_cast<void*>(query.return_pointer), &info,
              std::min<size_t>(query.return_size, sizeof info));
  return 0;
}

}  // namespace aqlprof::sim::driver

// What hsakmt uses of libdrm. The real functions would ask for far more of a graphics driver.
#pragma GCC visibility push(default)
extern "C" {

int drmOpenRender(int minor) {
  return open(fmt::format("/dev/dri/renderD{}", minor).c_str(), O_RDWR | O_CLOEXEC);
}
int drmClose(int fd) { return close(fd); }

int amdgpu_device_initialize(int fd, uint32_t* major, uint32_t* minor, amdgpu_device_handle* device) {
  const auto gpu = aqlprof::sim::driver::gpu_of_render_node(fd);
  if (!gpu) return -EBADF;
  *major = 3;
  *minor = 59;
  *device = new amdgpu_device{fcntl(fd, F_DUPFD_CLOEXEC, 0), *gpu};
  return 0;
}

int amdgpu_device_deinitialize(amdgpu_device_handle device) {
  close(device->fd);
  delete device;
  return 0;
}

int amdgpu_device_get_fd(amdgpu_device_handle device) { return device->fd; }

const char* amdgpu_get_marketing_name(amdgpu_device_handle device) {
  thread_local char name[64];
  std::snprintf(name, sizeof name, "%s",
                aqlprof::sim::driver::machine_chips().at(device->gpu).product().c_str());
  return name;
}

int amdgpu_query_gpu_info(amdgpu_device_handle device, amdgpu_gpu_info* out) {
  const auto info = aqlprof::sim::driver::device_info(aqlprof::sim::driver::machine_chips().at(device->gpu));
  *out = {};
  out->asic_id = info.device_id;
  out->family_id = info.family;
  out->max_engine_clk = info.max_engine_clock;
  out->num_shader_engines = info.num_shader_engines;
  out->num_shader_arrays_per_engine = info.num_shader_arrays_per_engine;
  out->gpu_counter_freq = info.gpu_counter_freq;
  out->cu_active_number = info.cu_active_number;
  std::memcpy(out->cu_bitmap, info.cu_bitmap, sizeof out->cu_bitmap);
  return 0;
}

}  // extern "C"
#pragma GCC visibility pop
