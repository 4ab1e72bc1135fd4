// Many spans in one record, at about 8 bytes each. Writing its bytes is much of what a traced call costs.
//
// Each span is a byte for its domain, six numbers of 7 bits to a byte, and the place of its name in a table
// of 256. The numbers are differences from the span before, and a name is spelt out only when its place
// changes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "profiler/records/domain.h"

namespace aqlprof::records {

inline constexpr uint32_t kSpanBatchKind = 64;

// A call, a mark (which ends where it starts) or a range, with a name that it does not own.
struct SpanView {
  Domain domain = Domain::kHipRuntime;
  uint32_t thread = 0;
  uint64_t correlation = 0;
  uint64_t parent = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  bool any_thread = false;
  std::string_view name;
};

class SpanPacker {
 public:
  void add(const SpanView& span);
  size_t size() const { return size_; }

  // The record, or nothing if it has no span; valid until the next add(), which starts another.
  std::string_view take();

 private:
  static constexpr size_t kHeaderBytes = 8;

  struct Name {
    uint32_t offset = 0;  // in `room_`
    uint32_t size = 0;
  };

  std::string room_;
  size_t size_ = kHeaderBytes;
  uint32_t thread_ = 0;
  uint64_t correlation_ = 0;
  uint64_t start_ = 0;
  std::array<Name, 256> names_{};
};

class SpanUnpacker {
 public:
  // The bytes must last until next() has given null.
  void open(std::string_view bytes);

  // Null after the last. Throws std::length_error where the bytes end too soon.
  const SpanView* next();

 private:
  std::string_view take(uint64_t size);
  uint64_t number();

  std::string_view rest_;
  SpanView span_;
  std::array<std::string_view, 256> names_;
};

}  // namespace aqlprof::records
