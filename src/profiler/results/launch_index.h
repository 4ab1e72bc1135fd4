// A number for each launch of each kernel, kept on disk: passes may finish their dispatches in any order.
#pragma once

#include <compare>
#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>

namespace aqlprof::results {

struct LaunchKey {
  size_t recording = 0;
  uint32_t gpu = 0;
  size_t symbol = 0;
  uint64_t launch = 0;

  auto operator<=>(const LaunchKey&) const = default;
};

// Both functions throw std::system_error if the temporary file fails.
class LaunchIndex {
 public:
  void set(const LaunchKey& key, uint64_t value);
  uint64_t get(const LaunchKey& key) const;  // 0 if it was never set

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, &std::fclose};
  std::map<LaunchKey, uint64_t> blocks_;  // by their first launch
};

}  // namespace aqlprof::results
