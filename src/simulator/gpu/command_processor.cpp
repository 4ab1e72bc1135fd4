#include "simulator/gpu/command_processor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <compare>
#include <cstring>
#include <utility>

// Packet layouts are those of Linux's soc15d.h and nvd.h.

namespace aqlprof::sim::gpu {
namespace {

enum Opcode : uint32_t {
  kNop = 0x10,
  kPredExec = 0x23,
  kWriteData = 0x37,
  kWaitRegMem = 0x3C,
  kIndirectBuffer = 0x3F,
  kCopyData = 0x40,
  kEventWrite = 0x46,
  kAcquireMem = 0x58,
  kSetShReg = 0x76,
  kSetUconfigReg = 0x79,
};

// Where COPY_DATA and WRITE_DATA take data from, or put it.
enum Space : uint32_t {
  kRegister = 0,
  kSyncedMemory = 1,
  kL2Memory = 2,
  kPerfCounter = 4,
  kImmediate = 5,    // as a source
  kAsyncMemory = 5,  // as a destination
  kGpuClock = 9,
};

enum Event : uint32_t { kCsPartialFlush = 0x407, kThreadTraceFinish = 0x37 };

constexpr uint32_t kShRegisters = 0x2C00;
constexpr uint32_t kUconfigRegisters = 0xC000;

constexpr Bits kPacketType{0xC0000000};
constexpr Bits kPacketCount{0x3FFF0000};
constexpr Bits kPacketOpcode{0xFF00};
constexpr Bits kSource{0xF};
constexpr Bits kDestination{0xF00};
constexpr Bits kConfirm{1 << 20};

uint64_t join_halves(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

// The count is one less than the body's length, so all ones means no body.
size_t packet_length(uint32_t header) { return 1 + kPacketCount.of(header + kPacketCount.with(1)); }

void require_length(std::span<const uint32_t> body, size_t least, size_t most) {
  if (body.size() >= least && body.size() <= most) return;
  throw Fault(fmt::format("this packet cannot have a body of {} dwords", body.size()));
}

bool is_register(uint32_t space) { return space == kRegister || space == kPerfCounter; }
bool is_memory(uint32_t space) { return space == kSyncedMemory || space == kL2Memory; }

bool wait_is_over(uint32_t function, uint32_t value, uint32_t reference) {
  const auto order = value <=> reference;
  const std::array outcomes = {true,
                               std::is_lt(order),
                               std::is_lteq(order),
                               std::is_eq(order),
                               std::is_neq(order),
                               std::is_gteq(order),
                               std::is_gt(order)};
  if (function >= outcomes.size()) throw Fault(fmt::format("unknown comparison {}", function));
  return outcomes[function];
}

}  // namespace

CommandProcessor::CommandProcessor(const Floorplan& plan, Bus& bus, Memory& memory, Host& host, Events events)
    : plan_(plan),
      bus_(bus),
      memory_(memory),
      host_(host),
      events_(std::move(events)),
      left_broadcast_at_(plan.silicon().xccs) {}

void CommandProcessor::run_packet(QueueId queue, const void* aql_packet) {
  constexpr Bits kFormat{0xFFFF0000};
  constexpr Bits kSize{0xFFFFF};
  constexpr Bits kValid{1 << 23};
  constexpr uint32_t kRemainingDwords = 10;
  std::array<uint32_t, 6> words{};
  std::memcpy(words.data(), aql_packet, sizeof words);
  const auto [aql_header, header, low, high, control, remaining] = words;
  if (kFormat.of(aql_header) != 1 || kPacketType.of(header) != 3 ||
      kPacketOpcode.of(header) != kIndirectBuffer || packet_length(header) != 4 || !kValid.of(control) ||
      remaining != kRemainingDwords) {
    throw Fault(
        fmt::format("unknown vendor packet: it holds no valid INDIRECT_BUFFER\n"
                    "  {:08x} {:08x} {:08x} {:08x} {:08x} {:08x}",
                    aql_header, header, low, high, control, remaining));
  }
  run({queue, join_halves(low, high)}, kSize.of(control));
}

void CommandProcessor::run(const Origin& origin, uint32_t dwords) {
  origin_ = origin;
  predicate_ = {};
  fetch(dwords);
  size_t at = 0;
  try {
    while (at < stream_.size()) {
      const Words packet = packet_at(at);
      step(at, packet);
      at += packet.size();
    }
  } catch (const Fault& fault) {
    fail(fault.what(), at);
  }
  for (uint32_t xcc = 0; xcc < plan_.silicon().xccs; ++xcc) {
    if (bus_.broadcasts(xcc)) continue;
    fail(fmt::format("GRBM_GFX_INDEX is not returned to broadcast on XCC {}", xcc), left_broadcast_at_[xcc]);
  }
}

void CommandProcessor::fetch(uint32_t dwords) {
  stream_.clear();
  if (dwords == 0) return;
  const uint64_t address = origin_.address;
  const size_t size = dwords * sizeof(uint32_t);
  if (address % sizeof(uint32_t) != 0) throw Fault(fmt::format("commands at {:#x} are not aligned", address));
  const std::byte* commands = mapped(host_, address, size, "the command buffer");
  if (!host_.executable(address)) {
    throw Fault(fmt::format("the commands at {:#x} are not in executable memory", address));
  }
  stream_.resize(dwords);
  std::memcpy(stream_.data(), commands, size);
}

CommandProcessor::Words CommandProcessor::packet_at(size_t at) const {
  if (kPacketType.of(stream_[at]) != 3) throw Fault("unknown packet: not of type 3");
  const size_t length = packet_length(stream_[at]);
  if (length > stream_.size() - at) throw Fault("the packet overruns the command buffer");
  return Words(stream_).subspan(at, length);
}

void CommandProcessor::step(size_t at, Words packet) {
  const bool predicated = at < predicate_.end;
  if (predicated && at + packet.size() > predicate_.end)
    throw Fault("the packet overruns its PRED_EXEC range");
  const uint32_t opcode = kPacketOpcode.of(packet[0]);
  const Words body = packet.subspan(1);
  if (opcode == kPredExec) return predicate(at, body);
  for (uint32_t xcc = 0; xcc < plan_.silicon().xccs; ++xcc) {
    if (predicated && (predicate_.xccs >> xcc & 1) == 0) continue;
    if (bus_.broadcasts(xcc)) left_broadcast_at_[xcc] = at;
    execute(xcc, opcode, body);
  }
}

void CommandProcessor::predicate(size_t at, Words body) {
  constexpr Bits kDwords{0x3FFF};
  constexpr Bits kXccs{0xFF000000};
  require_length(body, 1, 1);
  if (at < predicate_.end) throw Fault("PRED_EXEC inside a PRED_EXEC range");
  predicate_ = {kXccs.of(body[0]), at + 2 + kDwords.of(body[0])};
  if (predicate_.end > stream_.size()) throw Fault("the PRED_EXEC range overruns the command buffer");
  if (predicate_.xccs >> plan_.silicon().xccs != 0) {
    throw Fault("PRED_EXEC names an XCC which this chip does not have");
  }
}

void CommandProcessor::execute(uint32_t xcc, uint32_t opcode, Words body) {
  switch (opcode) {
    case kNop:
      return;
    case kSetShReg:
      return set_registers(xcc, kShRegisters, body);
    case kSetUconfigReg:
      return set_registers(xcc, kUconfigRegisters, body);
    case kCopyData:
      return copy_data(xcc, body);
    case kWriteData:
      return write_data(xcc, body);
    case kWaitRegMem:
      return wait(xcc, body);
    case kEventWrite:
      return event(xcc, body);
    case kAcquireMem:
      return acquire_memory(xcc, body);
    default:
      throw Fault(fmt::format("unknown packet: opcode {:#x}", opcode));
  }
}

void CommandProcessor::set_registers(uint32_t xcc, uint32_t base, Words body) {
  require_length(body, 2, SIZE_MAX);
  const size_t count = body.size() - 1;
  if (body[0] + count > (base == kShRegisters ? 0x400 : 0x4000)) {
    throw Fault("the registers overrun the range that this packet can reach");
  }
  for (size_t i = 0; i < count; ++i) bus_.write(origin_, xcc, base + body[0] + i, body[1 + i]);
}

void CommandProcessor::copy_data(uint32_t xcc, Words body) {
  constexpr Bits kTwoDwords{1 << 16};
  require_length(body, 5, 5);
  const uint32_t source = kSource.of(body[0]);
  const uint64_t from = join_halves(body[1], body[2]);
  const uint64_t to = join_halves(body[3], body[4]);
  const uint64_t constant = source == kGpuClock ? host_.clock() : from;
  for (uint32_t i = 0; i <= kTwoDwords.of(body[0]); ++i) {
    uint32_t value = constant >> 32 * i;
    if (is_register(source)) {
      value = bus_.read(origin_, xcc, from + i);
    } else if (is_memory(source)) {
      value = memory_.load(xcc, from + i * sizeof value);
    } else if (source != kImmediate && source != kGpuClock) {
      throw Fault(fmt::format("unknown source {}", source));
    }
    put(xcc, body[0], to, i, value);
  }
}

void CommandProcessor::write_data(uint32_t xcc, Words body) {
  constexpr Bits kOneAddress{1 << 16};
  require_length(body, 4, SIZE_MAX);
  for (size_t i = 0; i < body.size() - 3; ++i) {
    put(xcc, body[0], join_halves(body[1], body[2]), kOneAddress.of(body[0]) ? 0 : i, body[3 + i]);
  }
}

// Writes the dword that is `index` dwords after `address`, in the space that `control` names.
void CommandProcessor::put(uint32_t xcc, uint32_t control, uint64_t address, size_t index, uint32_t value) {
  const uint32_t space = kDestination.of(control);
  if (is_register(space)) return bus_.write(origin_, xcc, address + index, value);
  if (!is_memory(space) && space != kAsyncMemory) throw Fault(fmt::format("unknown destination {}", space));
  memory_.store(xcc, address + index * sizeof value, value, kConfirm.of(control) != 0);
}

// Nothing else runs meanwhile, so a wait is over at once or never.
void CommandProcessor::wait(uint32_t xcc, Words body) {
  constexpr Bits kFunction{0x7};
  constexpr Bits kOnMemory{0x10};
  constexpr uint32_t kNotEqual = 4;
  require_length(body, 6, 6);
  const uint32_t function = kFunction.of(body[0]);
  const uint32_t reference = body[3];
  const uint32_t mask = body[4];
  // No masked value can equal such a reference, so what is polled does not matter.
  if (function == kNotEqual && (reference & ~mask) != 0) return;
  const uint32_t value = kOnMemory.of(body[0]) ? memory_.load(xcc, join_halves(body[1], body[2]))
                                               : bus_.read(origin_, xcc, body[1]);
  if (wait_is_over(function, value & mask, reference)) return;
  throw Fault(fmt::format("this wait can never end: the value stays {:#x}", value));
}

void CommandProcessor::event(uint32_t xcc, Words body) {
  require_length(body, 1, 1);
  if (body[0] == kCsPartialFlush) return events_.wait_for_idle(origin_.queue);
  if (body[0] == kThreadTraceFinish) return events_.finish_trace(xcc);
  throw Fault(fmt::format("unknown event {:#x}", body[0]));
}

void CommandProcessor::acquire_memory(uint32_t xcc, Words body) {
  constexpr Bits kGfx9WriteBack{1 << 18};  // TC_WB_ACTION_ENA
  constexpr Bits kRdnaWriteBack{1 << 15};  // GL2_WB
  constexpr Bits kSizeHigh{0xFF};
  constexpr Bits kBaseHigh{0xFFFFFF};
  constexpr uint32_t kGranuleShift = 8;
  const bool gfx9 = plan_.generation() == Generation::kGfx9;
  const size_t length = gfx9 ? 6 : 7;
  require_length(body, length, length);
  if (!(gfx9 ? kGfx9WriteBack.of(body[0]) : kRdnaWriteBack.of(body[6]))) return;
  const uint64_t size = join_halves(body[1], kSizeHigh.of(body[2])) << kGranuleShift;
  const uint64_t base = join_halves(body[3], kBaseHigh.of(body[4])) << kGranuleShift;
  if (size != 0) memory_.write_back(xcc, base, base + size - 1);
}

void CommandProcessor::fail(const std::string& cause, size_t at) const {
  const Words rest = Words(stream_).subspan(std::min(at, stream_.size()));
  const Words packet = rest.first(rest.empty() ? 0 : std::min(packet_length(rest[0]), rest.size()));
  throw Fault(fmt::format("{}\nat dword {} of the commands at {:#x} on queue {}:\n  {}", cause, at,
                          origin_.address, origin_.queue, bus_.registers().disassemble(packet)));
}

}  // namespace aqlprof::sim::gpu
