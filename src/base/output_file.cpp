#include "base/output_file.h"

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace aqlprof {

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  if (path_.has_parent_path()) {
    std::error_code error;
    std::filesystem::create_directories(path_.parent_path(), error);
    if (error) throw std::system_error(error, "cannot create the folder " + path_.parent_path().string());
  }
  // A link, such as /dev/stdout, is written through: a rename would replace it.
  const auto status = std::filesystem::symlink_status(path_);
  if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status)) {
    draft_ = path_.parent_path() / fmt::format(".aqlprof-{:08x}.partial", std::random_device()());
  }
  file_ = std::fopen((draft_.empty() ? path_ : draft_).c_str(), "we");
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::deliver(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_) != text.size()) fail();
}

void OutputFile::commit() {
  flush();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
  draft_.clear();
}

void OutputFile::fail() const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace aqlprof
