#include "profiler/tool/device_lock.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <initializer_list>

namespace aqlprof::tool {
namespace {

// AMD's driver and the mainline one differ in the request's number, and in where its fields start.
class ProfilerRequest {
 public:
  enum Operation : uint32_t { kLock = 0, kVersion = 2, kPtl = 3 };

  ProfilerRequest() : kfd_(open("/dev/kfd", O_RDWR | O_CLOEXEC)) {
    using Version = std::array<uint32_t, 2>;
    Version driver{};
    if (ioctl(kfd_, _IOR('K', 1, Version), driver.data()) != 0) return;
    number_ = driver >= Version{1, 23} ? 0x28 : 0x86;
    Argument argument{kVersion};
    if (call(argument) == 0) first_field_ = argument[1] != 0 ? 1 : argument[2] != 0 ? 2 : 0;
  }
  ~ProfilerRequest() {
    if (kfd_ >= 0) close(kfd_);
  }
  ProfilerRequest(const ProfilerRequest&) = delete;
  ProfilerRequest& operator=(const ProfilerRequest&) = delete;

  // Returns 0, or an errno.
  int send(Operation operation, std::initializer_list<uint32_t> fields) const {
    if (first_field_ == 0) return ENOTSUP;
    Argument argument{operation};
    std::ranges::copy(fields, argument.begin() + first_field_);
    return call(argument);
  }

 private:
  using Argument = std::array<uint32_t, 10>;

  int call(Argument& argument) const {
    return TEMP_FAILURE_RETRY(ioctl(kfd_, _IOWR('K', number_, Argument), argument.data())) == 0 ? 0 : errno;
  }

  int kfd_;
  uint32_t number_ = 0;
  size_t first_field_ = 0;
};

}  // namespace

DeviceLock::DeviceLock(uint32_t gpu_id, bool count_all) : gpu_id_(gpu_id) {
  const ProfilerRequest request;
  error_ = request.send(ProfilerRequest::kLock, {gpu_id, 1, count_all ? 1U : 0U});
  ptl_off_ = request.send(ProfilerRequest::kPtl, {gpu_id, 0}) == 0;
}

DeviceLock::~DeviceLock() {
  if (error_ != 0 && !ptl_off_) return;
  const ProfilerRequest request;
  if (ptl_off_) request.send(ProfilerRequest::kPtl, {gpu_id_, 1});
  if (error_ == 0) request.send(ProfilerRequest::kLock, {gpu_id_, 0, 0});
}

std::string DeviceLock::why_not_held() const {
  switch (error_) {
    case 0:
      return "";
    case ENOTSUP:
      return "the driver has no lock for profilers";
    case EPERM:
      return "the driver's lock for profilers needs the capability CAP_PERFMON";
    case EBUSY:
      return "another process holds the driver's lock for profilers";
    case EALREADY:
      return "another profiler in this process holds the driver's lock";
    default:
      return std::string("the driver refuses its lock for profilers: ") + std::strerror(error_);
  }
}

}  // namespace aqlprof::tool
