// Byte N of the file stands for pass N, and byte 0 for the turn to change the folder.
#include "profiler/run/name_lock.h"

#include <sys/stat.h>

namespace aqlprof::run {
namespace {

// False only if another process has the bytes. A count of 0 reaches to the end.
bool lock_bytes(const Descriptor& file, int command, short type, size_t first, off_t count) {
  struct flock range = {
      .l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(first), .l_len = count};
  return TEMP_FAILURE_RETRY(fcntl(file.get(), command, &range)) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool is_linked_as(const Descriptor& file, const std::filesystem::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

NameLock::NameLock(const std::filesystem::path& records, std::optional<size_t> only_pass)
    : path_(records / ".aqlprof-lock") {
  const std::string purpose = "cannot write to " + records.string();
  // A run that is just ending may remove the file or the folder under us.
  do {
    made_folder_ |= create_directories(records);
    const int opened = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (opened < 0 && errno == ENOENT && !exists(records)) continue;
    file_ = Descriptor(opened, purpose.c_str());
    take_turn();
  } while (!is_linked_as(file_, path_));

  if (!lock_bytes(file_, F_OFD_SETLK, F_WRLCK, only_pass.value_or(1), only_pass ? 1 : 0)) {
    throw std::runtime_error("another aqlprof is writing " + records.string() +
                             "; wait for it, or choose another name with -d or -o");
  }
  lock_bytes(file_, F_OFD_SETLK, F_UNLCK, 0, 1);
}

NameLock::~NameLock() {
  take_turn();
  if (!lock_bytes(file_, F_OFD_SETLK, F_WRLCK, 1, 0)) return;
  unlink(path_.c_str());
  file_ = {};
  if (made_folder_) rmdir(path_.parent_path().c_str());
}

void NameLock::take_turn() const { lock_bytes(file_, F_OFD_SETLKW, F_WRLCK, 0, 1); }

}  // namespace aqlprof::run
