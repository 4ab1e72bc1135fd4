#include "profiler/results/launch_index.h"

#include <unistd.h>

#include <algorithm>

namespace aqlprof::results {
namespace {

constexpr size_t kPages = 1021;
constexpr std::string_view kIndexFailure = "cannot use a temporary file to merge the passes";

// The file is sparse, so a block costs only the pages that are used.
constexpr uint64_t kBlockLaunches = 1 << 14;

LaunchKey rounded_down(LaunchKey key, uint64_t launches) {
  key.launch -= key.launch % launches;
  return key;
}

off_t slot_offset(uint64_t block, const LaunchKey& key) {
  return static_cast<off_t>((block * kBlockLaunches + key.launch % kBlockLaunches) * sizeof(uint64_t));
}

}  // namespace

uint64_t& LaunchIndex::operator[](const LaunchKey& key) {
  pages_.resize(kPages);
  Page& page = pages_[(key.symbol + 331 * key.gpu + 97 * key.recording) % kPages];
  const LaunchKey first = rounded_down(key, kPageLaunches);
  if (page.first != first) {
    if (page.first) save(page);
    page.first = first;
    load(page);
  }
  return page.numbers[key.launch % kPageLaunches];
}

void LaunchIndex::save(const Page& page) {
  if (std::ranges::count(page.numbers, 0U) == std::ssize(page.numbers)) return;
  if (!file_) file_ = checked(std::tmpfile(), kIndexFailure);
  const uint64_t block =
      blocks_.try_emplace(rounded_down(*page.first, kBlockLaunches), blocks_.size()).first->second;
  const ssize_t written =
      pwrite(fileno(file_.get()), &page.numbers, sizeof page.numbers, slot_offset(block, *page.first));
  check_stream(written == sizeof page.numbers, kIndexFailure);
}

void LaunchIndex::load(Page& page) const {
  page.numbers = {};
  const auto block = blocks_.find(rounded_down(*page.first, kBlockLaunches));
  if (block == blocks_.end()) return;
  check_stream(pread(fileno(file_.get()), &page.numbers, sizeof page.numbers,
                     slot_offset(block->second, *page.first)) >= 0,
               kIndexFailure);
}

}  // namespace aqlprof::results
