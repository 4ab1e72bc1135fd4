// The wire format of Protocol Buffers.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace aqlprof::writers {

class ProtoMessage {
 public:
  ProtoMessage& number(uint32_t field, uint64_t value) { return key(field, kVarint).varint(value); }
  ProtoMessage& real(uint32_t field, double value) { return fixed(field, std::bit_cast<uint64_t>(value)); }
  ProtoMessage& message(uint32_t field, const ProtoMessage& inner) { return text(field, inner.bytes_); }

  ProtoMessage& fixed(uint32_t field, uint64_t value) {
    key(field, kFixed64);
    for (int shift = 0; shift < 64; shift += 8) bytes_ += static_cast<char>(value >> shift);
    return *this;
  }

  ProtoMessage& text(uint32_t field, std::string_view value) {
    key(field, kCounted).varint(value.size()).bytes_ += value;
    return *this;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  enum WireType : uint8_t { kVarint, kFixed64, kCounted };

  ProtoMessage& key(uint32_t field, WireType type) { return varint(field << 3 | type); }

  ProtoMessage& varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
    return *this;
  }

  std::string bytes_;
};

}  // namespace aqlprof::writers
