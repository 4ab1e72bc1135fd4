// Writes streams of PM4 packets for one chip.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "library/hw/chip.h"
#include "library/pm4/format.h"

namespace aqlprof::pm4 {

static_assert(std::endian::native == std::endian::little, "words are copied to the GPU as they are");

// Where one stream lies among a writer's words.
struct Stream {
  uint32_t first = 0, dwords = 0;
};

class Writer {
 public:
  // `expected_dwords` only saves growing.
  explicit Writer(const hw::Chip& chip, size_t expected_dwords = 0);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  // Steers the accesses that follow. The kernel writes GRBM_GFX_INDEX too, so its value is trusted only
  // within one stream or PRED_EXEC range.
  void select(uint32_t index) {
    if (size() > split_after_) split_range();
    if (index == index_) return;
    index_ = index;
    set(kSetUconfigReg, index_offset_, index);
  }
  void broadcast() { select(chip.broadcast.value); }

  // Takes the packet that suits the address.
  void write(uint32_t address, uint32_t value) {
    if (kUserSpace.holds(address)) return set(kSetUconfigReg, address - kUserSpace.first, value);
    if (kShaderSpace.holds(address)) return set(kSetShReg, address - kShaderSpace.first, value);
    write_by_copy(address, value);
  }
  // Skips a write that the chip does not have.
  void write(hw::RegisterWrite write) {
    if (write.address != 0) this->write(write.address, write.value);
  }
  void write_by_copy(uint64_t address, uint32_t value) {
    copy(write_control_ | register_location(address) << copy_data::kDestinationShift, value, address);
  }

  // Writes each word in turn to one register, which is the port of a RAM.
  void write_through_port(uint32_t address, std::span<const uint32_t> words);

  // Stores a register in memory.
  void read(uint64_t address, uint64_t to, uint32_t options = 0) {
    copy(read_control_ | register_location(address) | options, address, to);
  }
  // Stores a counter's halves side by side.
  void read(const hw::CounterRegisters& counter, uint64_t to) {
    const uint32_t control = read_control_ | register_location(counter.low);
    copy(control, counter.low, to);
    if (counter.high != 0) copy(control, counter.high, to + sizeof(uint32_t));
  }
  void read_confirmed(uint32_t address, uint64_t to) { read(address, to, copy_data::kConfirm); }

  void store_clock(uint64_t to);
  void write_from_memory(uint32_t address, uint64_t from);
  void write_from_clock(uint32_t address);

  void event(EventWord word) { put(header(kEventWrite, 2), word); }
  void wait_idle() { event(kCsPartialFlush); }
  void wait_until_clear(uint32_t address, uint32_t mask);
  // Makes what the GPU wrote there visible to the host.
  void flush(uint64_t address, uint64_t bytes);

  // Runs `body`'s packets on one XCC only.
  void on_xcc(uint32_t xcc, auto&& body) {
    if (chip.topology.xccs == 1) return body();
    open_range(xcc);
    body();
    close_range();
  }

  // Returns where `body`'s packets lie, so that they can be repeated.
  Stream record(auto&& body) {
    const size_t first = size();
    body();
    return {static_cast<uint32_t>(first), static_cast<uint32_t>(size() - first)};
  }
  // Writes recorded reads again, to store `shift` bytes further on.
  void repeat_reads(Stream reads, uint64_t shift) {
    uint32_t* again = append(reads.dwords);
    const uint32_t* read = first_ + reads.first;
    for (const uint32_t* end = read + reads.dwords; read != end; read += kCopyDwords, again += kCopyDwords) {
      const uint64_t to = join(read[4], read[5]) + shift;
      std::memcpy(again, read, 4 * sizeof *read);
      std::memcpy(again + 4, &to, sizeof to);
    }
  }

  // Ends a stream. The next one starts on a multiple of 256 bytes.
  Stream end_stream();

  std::span<const uint32_t> words() const { return {first_, size()}; }
  std::span<const uint32_t> words(Stream stream) const {
    return words().subspan(stream.first, stream.dwords);
  }

  const hw::Chip& chip;

 private:
  static constexpr uint64_t kUnknownIndex = UINT64_MAX;
  static constexpr uint32_t kCopyDwords = 6;

  size_t size() const { return next_ - first_; }
  uint32_t register_location(uint64_t address) const {
    return kPrivilegedSpace.holds(address) ? privileged_location_ : copy_data::kRegister;
  }
  // Returns room for the next words. Making it may move the earlier ones.
  uint32_t* append(size_t dwords) {
    if (dwords > size_t(end_ - next_)) grow(2 * size() + dwords);
    return std::exchange(next_, next_ + dwords);
  }
  void put(auto... words) {
    uint32_t* at = append(sizeof...(words));
    ((*at++ = words), ...);
  }
  void set(Opcode opcode, uint32_t offset, uint32_t value) { put(header(opcode, 3), offset, value); }
  // Most of a stream is these, so they are stored 64 bits at a time.
  void copy(uint32_t control, uint64_t from, uint64_t to) {
    uint32_t* at = append(kCopyDwords);
    for (const uint64_t pair : {join(header(kCopyData, kCopyDwords), control), from, to}) {
      std::memcpy(std::exchange(at, at + 2), &pair, sizeof pair);
    }
  }

  void grow(size_t capacity);
  void open_range(uint32_t xcc);
  void close_range();
  void split_range();

  const uint32_t index_offset_, read_control_, write_control_, privileged_location_;
  uint64_t index_ = kUnknownIndex;
  size_t stream_start_ = 0;
  size_t range_start_ = 0, split_after_ = SIZE_MAX;

  // The words are in `small_` until they outgrow it.
  uint32_t *first_, *next_, *end_;
  std::unique_ptr<uint32_t[]> large_;
  std::array<uint32_t, 2048> small_;
};

}  // namespace aqlprof::pm4
