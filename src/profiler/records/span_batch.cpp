#include "profiler/records/span_batch.h"

#include <cstring>
#include <stdexcept>
#include <utility>

namespace aqlprof::records {
namespace {

constexpr uint8_t kAnyThread = 0x80;  // beside the domain
constexpr size_t kLongestSpanName = 16 << 20;
constexpr size_t kLongestSpanHead = 2 + 6 * 10;

void put_number(uint64_t number, char*& out) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
}

// Keeps a small step back small: 0, -1, 1, -2 become 0, 1, 2, 3.
uint64_t folded(uint64_t step) { return step << 1 ^ (0 - (step >> 63)); }
uint64_t unfolded(uint64_t number) { return number >> 1 ^ (0 - (number & 1)); }

// Names of one family share their start, so this looks at the end.
uint8_t place_of(std::string_view name) {
  uint64_t word = 0;
  if (name.size() >= sizeof word) {
    std::memcpy(&word, name.data() + name.size() - sizeof word, sizeof word);
  } else {
    for (const char letter : name) word = word << 8 | static_cast<uint8_t>(letter);
  }
  return (word + name.size()) * 0x9e3779b97f4a7c15 >> 56;
}

}  // namespace

void SpanPacker::add(const SpanView& span) {
  const std::string_view name = span.name.substr(0, kLongestSpanName);
  if (const size_t most = size_ + kLongestSpanHead + name.size(); most > room_.size()) room_.resize(2 * most);
  char* const first = room_.data();
  char* out = first + size_;
  *out++ = static_cast<char>(static_cast<uint8_t>(span.domain) | (span.any_thread ? kAnyThread : 0));
  put_number(span.thread ^ std::exchange(thread_, span.thread), out);
  put_number(folded(span.correlation - std::exchange(correlation_, span.correlation)), out);
  put_number(folded(span.correlation - (span.parent != 0 ? span.parent : span.correlation)), out);
  put_number(folded(span.start - std::exchange(start_, span.start)), out);
  put_number(span.end - span.start, out);

  const uint8_t place = place_of(name);
  Name& known = names_[place];
  const bool is_new = name != std::string_view(first + known.offset, known.size);
  put_number(is_new ? name.size() + 1 : 0, out);
  *out++ = static_cast<char>(place);
  if (is_new) {
    known = {static_cast<uint32_t>(out - first), static_cast<uint32_t>(name.size())};
    out += name.copy(out, name.size());
  }
  size_ = out - first;
}

std::string_view SpanPacker::take() {
  if (size_ == kHeaderBytes) return {};
  const std::array header = {kSpanBatchKind, static_cast<uint32_t>(size_ - kHeaderBytes)};
  std::memcpy(room_.data(), header.data(), kHeaderBytes);
  correlation_ = start_ = thread_ = 0;
  names_ = {};
  return {room_.data(), std::exchange(size_, kHeaderBytes)};
}

void SpanUnpacker::open(std::string_view bytes) {
  rest_ = bytes;
  if (bytes.empty()) return;
  span_ = {};
  names_ = {};
}

const SpanView* SpanUnpacker::next() {
  if (rest_.empty()) return nullptr;
  const auto tag = static_cast<uint8_t>(take(1)[0]);
  span_.domain = static_cast<Domain>(tag & ~kAnyThread);
  span_.any_thread = (tag & kAnyThread) != 0;
  span_.thread ^= number();
  span_.correlation += unfolded(number());
  const uint64_t from_parent = unfolded(number());
  span_.parent = from_parent != 0 ? span_.correlation - from_parent : 0;
  span_.start += unfolded(number());
  span_.end = span_.start + number();
  const uint64_t spelt = number();
  std::string_view& name = names_[static_cast<uint8_t>(take(1)[0])];
  if (spelt != 0) name = take(spelt - 1);
  span_.name = name;
  return &span_;
}

std::string_view SpanUnpacker::take(uint64_t size) {
  if (size > rest_.size()) throw std::length_error("its spans run past its end");
  const std::string_view taken(rest_.data(), size);
  rest_.remove_prefix(size);
  return taken;
}

uint64_t SpanUnpacker::number() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(take(1)[0]);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  throw std::length_error("a number in it has no end");
}

}  // namespace aqlprof::records
