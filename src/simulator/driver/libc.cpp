// The functions of the C library that we stand in front of. They send the driver's paths to the machine's
// folder, and requests on its device files to the simulated driver.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "simulator/driver/drm.h"
#include "simulator/driver/kfd.h"
#include "simulator/driver/profiler_request.h"
#include "simulator/driver/session.h"
#include "simulator/machine/machine.h"

// The definition that ours hides.
#define NEXT(function)                                     \
  ([] {                                                    \
    static void* const next = dlsym(RTLD_NEXT, #function); \
    return reinterpret_cast<decltype(&(function))>(next);  \
  }())

namespace aqlprof::sim::driver {
namespace {

constexpr std::string_view kSimulatedPaths[] = {
    "/dev/kfd",           "/dev/dri", "/sys/devices/virtual/kfd", "/sys/class/kfd", "/sys/class/drm",
    "/sys/module/amdgpu", kPciDevices};

// A path, moved into the machine's folder if it is one of the driver's. Allocates nothing, since
// allocators and signal handlers open files too.
class Redirected {
 public:
  explicit Redirected(const char* path) : path_(path) {
    const auto covers = [&](std::string_view start) { return std::string_view(path).starts_with(start); };
    // Read through a volatile, because the callers' declarations promise the compiler that it is not null.
    if (const char* volatile given = path; given == nullptr) return;
    if (!std::ranges::any_of(kSimulatedPaths, covers) || machine_folder() == nullptr) return;
    std::snprintf(moved_, sizeof moved_, "%s%s", machine_folder(), path);
    if (const size_t length = std::strlen(moved_); std::string_view(path).ends_with(kPtlFile)) {
      std::snprintf(moved_ + length, sizeof moved_ - length, "%s", kPtlOffSuffix);
      if (!is_locked(moved_)) moved_[length] = '\0';
    }
    path_ = moved_;
  }

  operator const char*() const { return path_; }

 private:
  const char* path_;
  char moved_[PATH_MAX];
};

// Our device files are all /dev/zero. What tells them apart is a number kept in a field of the open file
// that /dev/zero has no use for, so it follows the descriptor through dup, fork and close.
constexpr int kKfdMark = 1;
constexpr int kFirstRenderMark = 2;

int marked(int fd, const char* path) {
  if (fd < 0 || machine_folder() == nullptr) return fd;
  unsigned minor = 0;
  if (std::strcmp(path, "/dev/kfd") == 0) {
    fcntl(fd, F_SETSIG, kKfdMark);
  } else if (std::sscanf(path, "/dev/dri/renderD%u", &minor) == 1) {
    fcntl(fd, F_SETSIG, kFirstRenderMark + minor - kFirstRenderMinor);
  }
  return fd;
}

int mark_of(int fd) {
  struct stat file {};
  return fstat(fd, &file) == 0 && file.st_rdev == makedev(1, 5) ? fcntl(fd, F_GETSIG) : 0;
}

bool takes_mode(int flags) { return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; }

}  // namespace

std::optional<uint32_t> gpu_of_render_node(int fd) {
  const int mark = mark_of(fd);
  return mark >= kFirstRenderMark ? std::optional<uint32_t>(mark - kFirstRenderMark) : std::nullopt;
}

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wignored-attributes"
extern "C" {

#define OPEN_WITH_MODE(function, ...)                               \
  va_list rest;                                                     \
  va_start(rest, flags);                                            \
  const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0; \
  va_end(rest);                                                     \
  return marked(NEXT(function)(__VA_ARGS__, flags, mode), path)

int open(const char* path, int flags, ...) { OPEN_WITH_MODE(open, Redirected(path)); }
int open64(const char* path, int flags, ...) { OPEN_WITH_MODE(open64, Redirected(path)); }
int openat(int at, const char* path, int flags, ...) { OPEN_WITH_MODE(openat, at, Redirected(path)); }
int openat64(int at, const char* path, int flags, ...) { OPEN_WITH_MODE(openat64, at, Redirected(path)); }
int __open_2(const char* path, int flags) { return marked(NEXT(__open_2)(Redirected(path), flags), path); }
int __open64_2(const char* path, int flags) {
  return marked(NEXT(__open64_2)(Redirected(path), flags), path);
}

FILE* fopen(const char* path, const char* mode) { return NEXT(fopen)(Redirected(path), mode); }
FILE* fopen64(const char* path, const char* mode) { return NEXT(fopen64)(Redirected(path), mode); }
DIR* opendir(const char* path) { return NEXT(opendir)(Redirected(path)); }

int access(const char* path, int mode) noexcept { return NEXT(access)(Redirected(path), mode); }
int stat(const char* path, struct stat* out) noexcept { return fstatat(AT_FDCWD, Redirected(path), out, 0); }
int stat64(const char* path, struct stat64* out) noexcept {
  return fstatat64(AT_FDCWD, Redirected(path), out, 0);
}
int lstat(const char* path, struct stat* out) noexcept {
  return fstatat(AT_FDCWD, Redirected(path), out, AT_SYMLINK_NOFOLLOW);
}
int lstat64(const char* path, struct stat64* out) noexcept {
  return fstatat64(AT_FDCWD, Redirected(path), out, AT_SYMLINK_NOFOLLOW);
}

// Libraries that were built for a glibc before 2.33, such as conda's, call these two instead.
int __xstat(int /*version*/, const char* path, struct stat* out) { return stat(path, out); }
int __xstat64(int /*version*/, const char* path, struct stat64* out) { return stat64(path, out); }

int statx(int at, const char* path, int flags, unsigned mask, struct statx* out) noexcept {
  return NEXT(statx)(at, Redirected(path), flags, mask, out);
}

ssize_t readlink(const char* path, char* out, size_t size) noexcept {
  return NEXT(readlink)(Redirected(path), out, size);
}

ssize_t getxattr(const char* path, const char* name, void* out, size_t size) noexcept {
  return NEXT(getxattr)(Redirected(path), name, out, size);
}

ssize_t lgetxattr(const char* path, const char* name, void* out, size_t size) noexcept {
  return NEXT(lgetxattr)(Redirected(path), name, out, size);
}

int ioctl(int fd, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);

  const int mark = mark_of(fd);
  if (mark == 0) return NEXT(ioctl)(fd, request, argument);
  const int error = mark == kKfdMark ? kfd_request(request, argument)
                                     : render_request(mark - kFirstRenderMark, request, argument);
  if (error == 0) return 0;
  errno = error;
  return -1;
}

// Debian's rocminfo looks for the driver in this way.
FILE* popen(const char* command, const char* mode) {
  const bool asks = machine_folder() != nullptr && std::strcmp(command, "lsmod | grep amdgpu") == 0;
  return NEXT(popen)(asks ? "echo amdgpu" : command, mode);
}

// With this semaphore hsakmt 5 would make files in /dev/shm, for a feature that ROCR does not use.
sem_t* sem_open(const char* name, int flags, ...) noexcept {
  if (machine_folder() != nullptr && std::strstr(name, "hsakmt_semaphore") != nullptr) {
    errno = EACCES;
    return SEM_FAILED;
  }
  if ((flags & O_CREAT) == 0) return NEXT(sem_open)(name, flags);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  const unsigned value = va_arg(rest, unsigned);
  va_end(rest);
  return NEXT(sem_open)(name, flags, mode, value);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace aqlprof::sim::driver
