// Keeps two runs from writing the same pass under one name at once, where the file system has locks.
#pragma once

#include <filesystem>
#include <optional>

#include "base/descriptor.h"

namespace aqlprof::run {

class NameLock {
 public:
  // Claims one pass, or all, and creates the records folder. Throws if another run has the claim.
  NameLock(const std::filesystem::path& records, std::optional<size_t> only_pass);

  // The last one out removes the lock's file, and the folder if it made that and nothing was saved there.
  ~NameLock();

  // Waits until no job of another pass is changing the results, and keeps them out from then on.
  void take_turn() const;

 private:
  std::filesystem::path path_;
  Descriptor file_;
  bool made_folder_ = false;
};

}  // namespace aqlprof::run
