// A file that is either written whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "base/text_output.h"

namespace aqlprof {

// The bytes go to a file beside the real one until commit(). Every failure throws std::system_error.
class OutputFile : public TextOutput {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile() override;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  const std::filesystem::path& path() const { return path_; }

  void commit();

 private:
  void deliver(std::string_view text) override;
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;  // empty for a link, a device or a pipe, and after commit()
  std::FILE* file_ = nullptr;
};

}  // namespace aqlprof
