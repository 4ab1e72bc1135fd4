// What limits a workgroup besides its own latencies: the units that it shares with others.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace aqlprof::sim::model {

// A unit that does work at a fixed rate, for one workgroup after another.
class Pipe {
 public:
  // Work comes in these parts of a cycle.
  static constexpr uint64_t kParts = 1 << 16;

  // Gives it work that cannot start before this cycle. Returns the cycle in which it will have done all.
  uint64_t add(uint64_t earliest, uint64_t work) {
    total_ += work;
    done_ = std::max(done_, earliest * kParts) + work;
    return done_ / kParts;
  }

  uint64_t work() const { return total_; }
  uint64_t cycles() const { return total_ / kParts; }

 private:
  uint64_t done_ = 0;
  uint64_t total_ = 0;
};

// When the slowest of a workgroup's pipes has done its work.
struct Bottleneck {
  enum Kind : uint8_t { kOwnLatency, kAlu, kLdsBanks, kAddressUnit, kL2, kMemory };

  Kind kind = kOwnLatency;
  uint64_t time = 0;

  void note(Kind pipe, uint64_t done) {
    if (done > time) *this = {pipe, done};
  }
};

// The time that is covered by any of some intervals, which come roughly in order.
class Coverage {
 public:
  void add(uint64_t from, uint64_t to) {
    if (to <= end_) return;
    cycles_ += to - std::max(from, end_);
    end_ = to;
  }

  uint64_t cycles() const { return cycles_; }

 private:
  uint64_t end_ = 0;
  uint64_t cycles_ = 0;
};

// One for each index, made when first needed: a small dispatch touches little of a large chip.
template <typename T>
class Sparse {
 public:
  template <typename... Arguments>
  T& get(size_t index, const Arguments&... arguments) {
    T* found = find(index);
    return found != nullptr ? *found : make(index, arguments...);
  }

  // Null if it has not been made.
  T* find(size_t index) const { return index < items_.size() ? items_[index].get() : nullptr; }
  size_t size() const { return items_.size(); }

 private:
  template <typename... Arguments>
  [[gnu::noinline]] T& make(size_t index, const Arguments&... arguments) {
    items_.resize(std::max(items_.size(), index + 1));
    return *(items_[index] = std::make_unique<T>(arguments...));
  }

  std::vector<std::unique_ptr<T>> items_;
};

}  // namespace aqlprof::sim::model
