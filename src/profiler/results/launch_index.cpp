#include "profiler/results/launch_index.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace aqlprof::results {
namespace {

// The file is sparse, so a block costs only the pages that are used.
constexpr uint64_t kBlockLaunches = 1 << 14;

LaunchKey block_of(LaunchKey key) {
  key.launch -= key.launch % kBlockLaunches;
  return key;
}

off_t slot_offset(uint64_t block, const LaunchKey& key) {
  return static_cast<off_t>((block * kBlockLaunches + key.launch % kBlockLaunches) * sizeof(uint64_t));
}

void check_temporary_file(bool succeeded) {
  if (succeeded) return;
  throw std::system_error(errno, std::generic_category(), "cannot use a temporary file to merge the passes");
}

}  // namespace

void LaunchIndex::set(const LaunchKey& key, uint64_t value) {
  if (!file_) file_.reset(std::tmpfile());
  check_temporary_file(file_ != nullptr);
  const uint64_t block = blocks_.try_emplace(block_of(key), blocks_.size()).first->second;
  check_temporary_file(pwrite(fileno(file_.get()), &value, sizeof value, slot_offset(block, key)) ==
                       sizeof value);
}

uint64_t LaunchIndex::get(const LaunchKey& key) const {
  const auto block = blocks_.find(block_of(key));
  if (block == blocks_.end()) return 0;
  uint64_t value = 0;
  check_temporary_file(pread(fileno(file_.get()), &value, sizeof value, slot_offset(block->second, key)) >=
                       0);
  return value;
}

}  // namespace aqlprof::results
