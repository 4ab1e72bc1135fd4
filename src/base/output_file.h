// A file that is either written whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "base/descriptor.h"
#include "base/text_output.h"

namespace aqlprof {

// Until commit(), the bytes go to a draft that has no name, so that not even a kill leaves one behind. A
// device or a pipe gets them directly. Every failure throws std::system_error.
class OutputFile : public TextOutput {
 public:
  // The name of one that may stay empty is refused as too long only once there is something to keep.
  enum class Need : uint8_t { kAlways, kIfNotEmpty };

  explicit OutputFile(std::filesystem::path path, Need need = Need::kAlways);

  const std::filesystem::path& path() const { return path_; }

  void commit();

  // Replaces none of the earlier files unless all the new ones are whole.
  static void commit_together(std::span<OutputFile* const> files);

  // In place of commit(), for a file that got no further than its heading. An earlier file must not pass for
  // this one, so it is removed if it has the same heading; any other is not ours.
  void withdraw();

 private:
  void deliver(std::string_view text) override;
  void give_name(const std::filesystem::path& name) const;
  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // after links; empty if there is no draft
  Descriptor file_;
};

}  // namespace aqlprof
