#include "simulator/driver/profiler_request.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "simulator/driver/session.h"
#include "simulator/driver/shared_counters.h"

namespace aqlprof::sim::driver {
namespace {

enum ProfilerOperation : uint32_t { kLockDevice = 0, kAskVersion = 2, kControlPtl = 3 };

// Null if another lock is in the way. A mapping keeps the lock, not a descriptor: like the driver's, it
// outlasts a program that closes all its files, passes to no child, and ends with the process.
std::shared_ptr<void> lock_file(const std::string& path, int16_t type) {
  const int fd = open(path.c_str(), O_RDWR | O_CLOEXEC);
  struct flock lock = {.l_type = type};
  void* page =
      fcntl(fd, F_OFD_SETLK, &lock) == 0 ? mmap(nullptr, 1, PROT_NONE, MAP_SHARED, fd, 0) : MAP_FAILED;
  close(fd);
  if (page == MAP_FAILED) return nullptr;
  madvise(page, 1, MADV_DONTFORK);
  return {page, [](void* mapped) { munmap(mapped, 1); }};
}

std::shared_ptr<void> hold_ptl_off(uint32_t gpu) {
  return lock_file(fmt::format("{}{}{}{}", machine_folder(), pci_device(gpu), kPtlFile, kPtlOffSuffix),
                   F_RDLCK);
}

}  // namespace

bool is_locked(const char* path) {
  const int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  struct flock lock = {.l_type = F_WRLCK};
  const bool locked = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(fd);
  return locked;
}

ProfilerRequest::ProfilerRequest() {
  constexpr Form kForms[] = {{"amd", 0x86, 2, 13}, {"amd-1.23", 0x28, 2, 23}, {"mainline", 0x28, 1, 23}};
  // A machine has one driver, so the first GPU that names a form decides.
  for (const Chip& chip : machine_chips()) {
    for (const Form& form : kForms) {
      if (form_.number == 0 && form.name == chip.profiler_request) form_ = form;
    }
  }
}

int ProfilerRequest::answer(void* argument) {
  const uint32_t operation = *static_cast<uint32_t*>(argument);
  uint32_t* fields = static_cast<uint32_t*>(argument) + form_.first_field;
  if (operation == kAskVersion) {
    fields[0] = 1;
    return 0;
  }
  if (operation == kLockDevice && !std::ranges::all_of(machine_chips(), &Chip::perfmon_capable)) return EPERM;
  const uint32_t gpu = fields[0] - kFirstGpuId;
  if (gpu >= machine_chips().size()) return EINVAL;
  const std::lock_guard lock(mutex_);
  if (operation == kLockDevice) {
    const int error = lock_device(gpu, fields[1] != 0);
    if (error == 0) SharedCounters::set_counting_on_all_queues(gpu, fields[2] != 0);
    return error;
  }
  return operation == kControlPtl ? control_ptl(gpu, fields[1] != 0) : EINVAL;
}

int ProfilerRequest::lock_device(uint32_t gpu, bool lock) {
  Held& held = held_[gpu];
  if (!lock) {
    held.ptl_with_device.reset();
    return std::exchange(held.device, nullptr) ? 0 : EINVAL;
  }
  if (held.device) return EALREADY;
  held.device = lock_file(fmt::format("{}/{}", machine_folder(), chip_file(gpu)), F_WRLCK);
  if (!held.device) return EBUSY;
  if (machine_chips()[gpu].ptl) held.ptl_with_device = hold_ptl_off(gpu);
  return 0;
}

int ProfilerRequest::control_ptl(uint32_t gpu, bool enable) {
  if (!machine_chips()[gpu].ptl) return EOPNOTSUPP;
  held_[gpu].ptl = enable ? nullptr : hold_ptl_off(gpu);
  return 0;
}

}  // namespace aqlprof::sim::driver
