#include "library/pm4/writer.h"

#include <algorithm>
#include <stdexcept>

#include "library/hw/message.h"

namespace aqlprof::pm4 {
namespace {

constexpr size_t kStreamAlignment = 64;
// A range can be cut only where the index is written. No emitter writes this much between two such places.
constexpr size_t kLongestRunUnderOneIndex = 2048;

uint32_t copy_control(uint32_t from, uint32_t to, uint32_t policy) {
  return from | to << copy_data::kDestinationShift | copy_data::cache_policy(policy);
}

uint32_t result_location(const hw::PacketForms& forms) {
  return forms.results_through_l2 ? copy_data::kCachedMemory : copy_data::kMemory;
}

uint32_t xcc_mask(uint32_t xcc) { return 1U << (pred_exec::kXccShift + xcc); }

}  // namespace

Writer::Writer(const hw::Chip& chip, size_t expected_dwords)
    : chip(chip),
      index_offset_(chip.broadcast.address - kUserSpace.first),
      read_control_(copy_control(0, result_location(chip.family.forms), chip.family.forms.read_policy)),
      write_control_(copy_control(copy_data::kImmediate, 0, chip.family.forms.write_policy)),
      // With several XCCs, the firmware can hang on the privileged path.
      privileged_location_(chip.topology.xccs > 1 ? copy_data::kRegister : copy_data::kPerfCounter) {
  first_ = next_ = small_.data();
  end_ = first_ + small_.size();
  if (expected_dwords > small_.size()) grow(expected_dwords);
}

void Writer::grow(size_t capacity) {
  auto larger = std::make_unique_for_overwrite<uint32_t[]>(capacity);
  next_ = std::copy(first_, next_, larger.get());
  large_ = std::move(larger);
  first_ = large_.get();
  end_ = first_ + capacity;
}

void Writer::write_through_port(uint32_t address, std::span<const uint32_t> words) {
  put(header(kWriteData, 4 + words.size()), write_data::kOneAddress | write_data::kConfirm, address, 0U);
  std::ranges::copy(words, append(words.size()));
  // AMD's library evens the length out with a NOP that has no body.
  if (words.size() % 2 != 0) put(header(kNop, 1));
}

void Writer::store_clock(uint64_t to) {
  using namespace copy_data;
  const hw::PacketForms& forms = chip.family.forms;
  copy(copy_control(kGpuClock, result_location(forms), forms.read_policy) | k64Bits | kConfirm, 0, to);
}

void Writer::write_from_memory(uint32_t address, uint64_t from) {
  using namespace copy_data;
  copy(copy_control(kSourceMemory, kRegister, chip.family.forms.read_policy), from, address);
}

void Writer::write_from_clock(uint32_t address) {
  using namespace copy_data;
  copy(copy_control(kGpuClock, kRegister, chip.family.forms.read_policy) | kConfirm, 0, address);
}

void Writer::wait_until_clear(uint32_t address, uint32_t mask) {
  put(header(kWaitRegMem, 7), wait_reg_mem::kEqual, address, 0U, 0U, mask, chip.family.forms.poll_interval);
}

void Writer::flush(uint64_t address, uint64_t bytes) {
  using namespace acquire_mem;
  const uint64_t first = address >> kUnitShift;
  const uint64_t units = ((address + bytes + (1 << kUnitShift) - 1) >> kUnitShift) - first;
  if (chip.family.forms.results_through_l2) {
    put(header(kAcquireMem, 8), 0U, low(units), high(units), low(first), high(first), kPollInterval,
        kGcrActions);
  } else {
    put(header(kAcquireMem, 7), kCoherActions, low(units), high(units), low(first), high(first),
        kPollInterval);
  }
}

void Writer::open_range(uint32_t xcc) {
  put(header(kPredExec, 2), xcc_mask(xcc));
  range_start_ = size();
  split_after_ = range_start_ + pred_exec::kMaxDwords - kLongestRunUnderOneIndex;
  index_ = kUnknownIndex;
}

void Writer::close_range() {
  const size_t length = size() - range_start_;
  if (length > pred_exec::kMaxDwords) throw std::logic_error("a PRED_EXEC range could not be split");
  first_[range_start_ - 1] |= length;
  split_after_ = SIZE_MAX;
  index_ = kUnknownIndex;
}

void Writer::split_range() {
  const int xcc = std::countr_zero(first_[range_start_ - 1] >> pred_exec::kXccShift);
  close_range();
  open_range(xcc);
}

Stream Writer::end_stream() {
  const size_t dwords = size() - stream_start_;
  if (dwords > indirect_buffer::kMaxDwords) {
    throw std::runtime_error(text(chip.name, ": the request needs ", dwords,
                                  " dwords of commands, and a packet can hold ", indirect_buffer::kMaxDwords,
                                  "; ask for fewer events"));
  }
  const Stream stream{static_cast<uint32_t>(stream_start_), static_cast<uint32_t>(dwords)};
  const size_t padding = -size() % kStreamAlignment;
  std::fill_n(append(padding), padding, 0);
  stream_start_ = size();
  index_ = kUnknownIndex;
  return stream;
}

}  // namespace aqlprof::pm4
