#include "base/output_file.h"

#include <cerrno>
#include <csignal>
#include <fstream>
#include <random>
#include <system_error>
#include <utility>
#include <vector>

namespace aqlprof {
namespace {

namespace fs = std::filesystem;

fs::path draft_beside(const fs::path& target) {
  return target.parent_path() / fmt::format(".aqlprof-{:08x}.partial", std::random_device()());
}

// Names that exist only for the moment of a commit, which no signal may cut short.
class DraftNames {
 public:
  DraftNames() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &blocked_before_);
  }
  ~DraftNames() {
    for (const fs::path& name : names_) unlink(name.c_str());
    pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr);
  }
  DraftNames(const DraftNames&) = delete;
  DraftNames& operator=(const DraftNames&) = delete;

  fs::path add(const fs::path& target) { return names_.emplace_back(draft_beside(target)); }

 private:
  sigset_t blocked_before_{};
  std::vector<fs::path> names_;
};

// Network file systems lack O_TMPFILE.
int open_draft(const fs::path& target) {
  const int nameless = open(target.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (nameless >= 0 || errno != EOPNOTSUPP) return nameless;
  return open(DraftNames().add(target).c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
}

}  // namespace

OutputFile::OutputFile(fs::path path, Need need) : path_(std::move(path)) {
  const std::string failure = "cannot write " + path_.string();
  std::error_code error;
  if (path_.has_parent_path()) fs::create_directories(path_.parent_path(), error);
  if (error) throw std::system_error(error, "cannot create the folder " + path_.parent_path().string());
  const fs::file_status status = fs::symlink_status(path_, error);
  if (need == Need::kIfNotEmpty && error == std::errc::filename_too_long) return;
  if (!fs::status_known(status)) throw std::system_error(error, failure);

  // A link such as /dev/stdout may lead to a regular file, but that is open, and a rename would lose it.
  const bool is_stream =
      fs::is_symlink(status) && (path_.native().starts_with("/dev/") || path_.native().starts_with("/proc/"));
  if (!fs::exists(status) || (fs::is_regular_file(path_, error) && !is_stream)) {
    target_ = fs::weakly_canonical(fs::absolute(path_));
  }
  file_ = {target_.empty() ? open(path_.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666)
                           : open_draft(target_),
           failure.c_str()};
}

void OutputFile::commit() { commit_together(std::array{this}); }

void OutputFile::commit_together(std::span<OutputFile* const> files) {
  for (OutputFile* file : files) file->flush();
  DraftNames names;
  std::vector<std::pair<const OutputFile*, fs::path>> drafts;
  for (const OutputFile* file : files) {
    if (!file->target_.empty()) file->give_name(drafts.emplace_back(file, names.add(file->target_)).second);
  }
  for (const auto& [file, name] : drafts) file->check(std::rename(name.c_str(), file->target_.c_str()) == 0);
}

void OutputFile::withdraw() {
  if (target_.empty()) return;
  std::string heading(pending_.size(), '\0');
  std::ifstream(target_).read(heading.data(), static_cast<std::streamsize>(heading.size()));
  if (!heading.empty() && heading == pending_) check(unlink(target_.c_str()) == 0);
}

void OutputFile::deliver(std::string_view text) {
  if (file_.get() < 0)
    throw std::system_error(std::make_error_code(std::errc::filename_too_long),
                            "cannot write " + path_.string());
  while (!text.empty()) {
    const ssize_t written = ::write(file_.get(), text.data(), text.size());
    check(written >= 0 || errno == EINTR);
    if (written > 0) text.remove_prefix(written);
  }
}

// Only a draft from O_TMPFILE can be linked.
void OutputFile::give_name(const fs::path& name) const {
  const fs::path draft = fmt::format("/proc/self/fd/{}", file_.get());
  if (linkat(AT_FDCWD, draft.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) return;
  std::error_code error;
  if (!fs::copy_file(draft, name, error)) throw std::system_error(error, "cannot write " + path_.string());
}

void OutputFile::check(bool succeeded) const {
  if (succeeded) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace aqlprof
