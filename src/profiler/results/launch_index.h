// A number for each launch of each kernel, kept on disk: passes may finish their dispatches in any order.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/stream.h"

namespace aqlprof::results {

struct LaunchKey {
  size_t recording = 0;
  uint32_t gpu = 0;
  size_t symbol = 0;
  uint64_t launch = 0;

  auto operator<=>(const LaunchKey&) const = default;
};

class LaunchIndex {
 public:
  // 0 at first. Valid until the next call. Throws std::system_error if the temporary file fails.
  uint64_t& operator[](const LaunchKey& key);

 private:
  static constexpr uint64_t kPageLaunches = 64;

  // Launches come nearly in order, so a page of each kernel's in memory spares nearly all use of the file.
  struct Page {
    std::optional<LaunchKey> first;
    std::array<uint64_t, kPageLaunches> numbers;
  };

  void save(const Page& page);
  void load(Page& page) const;

  std::vector<Page> pages_;
  File file_;
  std::map<LaunchKey, uint64_t> blocks_;  // their places in the file, by their first launch
};

}  // namespace aqlprof::results
