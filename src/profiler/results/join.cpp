#include "profiler/results/join.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "profiler/results/launch_index.h"

namespace aqlprof::results {
namespace {

// The index holds each dispatch's offset in its file, with this bit once it has been joined.
constexpr uint64_t kJoined = uint64_t{1} << 63;

std::string launch_shape(const records::Dispatch& dispatch) {
  return fmt::format("grid {}, workgroup {} and {} bytes of LDS", fmt::join(dispatch.grid, "x"),
                     fmt::join(dispatch.workgroup, "x"), dispatch.lds_bytes);
}

bool launched_alike(const records::Dispatch& a, const records::Dispatch& b) {
  return a.grid == b.grid && a.workgroup == b.workgroup && a.lds_bytes == b.lds_bytes;
}

class Joiner {
 public:
  Joiner(const Replays& replays, std::span<const size_t> passes)
      : replays_(replays), passes_(passes), symbols_(replays.size()), found_(replays.size()) {
    std::map<std::string_view, size_t> numbers;
    for (size_t i = 0; i < replays.size(); ++i) {
      for (const auto& [id, kernel] : replays[i].kernels) {
        symbols_[i][id] = numbers.try_emplace(kernel.symbol, numbers.size()).first->second;
      }
      readers_.emplace_back(replays[i].path);
      waiting_.push_back(replays[i].dispatches);
      if (i == 0 || is_in_step(i)) continue;
      for_each_dispatch(i, [&](const auto& dispatch, uint64_t offset) { index_[key(i, dispatch)] = offset; });
    }
  }

  void run(const std::function<void(const Joined&)>& receive) {
    for (size_t i = 0; i < replays_.size(); ++i) {
      if (waiting_[i] == 0 || (i > 0 && is_in_step(i))) continue;
      for_each_dispatch(i, [&](const records::Dispatch& dispatch, uint64_t offset) {
        if (i == 0 || index_[key(i, dispatch)] != (offset | kJoined)) receive(join(i, dispatch));
      });
    }
  }

 private:
  // Most programs run alike each time. Such a pass is read beside the first, with no index.
  bool is_in_step(size_t recording) const { return replays_[recording].sequence == replays_[0].sequence; }

  const records::Dispatch& next_dispatch(records::RecordReader& reader, size_t recording) const {
    while (const records::Record* record = reader.next()) {
      if (const auto* dispatch = std::get_if<records::Dispatch>(record)) return *dispatch;
    }
    fail_changed(recording);
  }

  template <typename Visit>
  void for_each_dispatch(size_t recording, Visit visit) const {
    records::RecordReader reader(replays_[recording].path);
    for (uint64_t left = replays_[recording].dispatches; left > 0; --left) {
      const records::Dispatch& dispatch = next_dispatch(reader, recording);
      visit(dispatch, reader.offset());
    }
  }

  [[noreturn]] void fail_changed(size_t recording) const {
    throw std::runtime_error(replays_[recording].path.string() + " changed while it was being read");
  }

  LaunchKey key(size_t recording, const records::Dispatch& dispatch) const {
    return {recording, replays_[recording].gpus.at(dispatch.node), symbols_[recording].at(dispatch.kernel),
            dispatch.launch};
  }

  Joined join(size_t first, const records::Dispatch& dispatch) {
    Joined joined{.dispatches = found_, .first = first};
    std::ranges::fill(found_, nullptr);
    found_[first] = &dispatch;
    for (size_t i = first + 1; i < replays_.size(); ++i) {
      if (is_in_step(i)) {
        if (first == 0) found_[i] = &next_dispatch(readers_[i], i);
        continue;
      }
      LaunchKey wanted = key(first, dispatch);
      wanted.recording = i;
      uint64_t& offset = index_[wanted];
      if (offset == 0 || (offset & kJoined) != 0) continue;
      readers_[i].seek(offset);
      const records::Dispatch* other = &next_dispatch(readers_[i], i);
      if (launched_alike(dispatch, *other)) {
        found_[i] = other;
        offset |= kJoined;
        --waiting_[i];
      } else if (joined.difference.empty()) {
        joined.difference = fmt::format("has {} in pass {}, but {} in pass {}", launch_shape(dispatch),
                                        replays_[first].pass, launch_shape(*other), replays_[i].pass);
      }
    }
    if (joined.difference.empty()) joined.difference = absence(first);
    return joined;
  }

  std::string absence(size_t first) const {
    size_t i = 0;
    for (const size_t pass : passes_) {
      if (i == replays_.size() || replays_[i].pass != pass || found_[i++] == nullptr) {
        return fmt::format("of pass {} has no match in pass {}", replays_[first].pass, pass);
      }
    }
    return {};
  }

  const Replays& replays_;
  std::span<const size_t> passes_;
  std::vector<std::unordered_map<uint32_t, size_t>>
      symbols_;  // by kernel id: numbers that all recordings share
  std::vector<const records::Dispatch*> found_;
  std::deque<records::RecordReader> readers_;
  std::vector<uint64_t> waiting_;  // dispatches that no earlier recording has joined
  LaunchIndex index_;
};

}  // namespace

void join_passes(const Replays& replays, std::span<const size_t> passes,
                 const std::function<void(const Joined&)>& receive) {
  Joiner(replays, passes).run(receive);
}

}  // namespace aqlprof::results
