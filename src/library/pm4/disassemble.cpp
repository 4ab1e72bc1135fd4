#include "library/pm4/disassemble.h"

#include <algorithm>
#include <array>

#include "library/hw/message.h"
#include "library/pm4/format.h"

namespace aqlprof::pm4 {
namespace {

using Body = std::span<const uint32_t>;
using hw::RegisterMap;

std::string register_name(uint64_t address, const RegisterMap& registers) {
  if (high(address) == high(kRemoteRegister)) {
    const uint32_t local = low(address) & ((1U << kRemoteDieShift) - 1);
    return text(register_name(local, registers), " of I/O die ", low(address) >> kRemoteDieShift);
  }
  const hw::Register* known = high(address) == 0 ? registers.at(low(address)) : nullptr;
  return known != nullptr ? std::string(known->name) : "register " + hex(address);
}

// Names the fields that are not zero.
std::string value_of(uint64_t address, uint32_t value, const RegisterMap& registers) {
  std::string fields;
  if (const hw::Register* known = registers.at(low(address) & ((1U << kRemoteDieShift) - 1))) {
    for (const hw::Field& field : known->fields) {
      const uint32_t part = field.get(value);
      if (part == 0 || known->fields.size() == 1) continue;
      const bool is_bits = field.name.find("MASK") != std::string_view::npos || field.max() > 0xFFF;
      fields += text(fields.empty() ? "" : " ", field.name, "=", is_bits ? hex(part) : text(part));
    }
    if (known->fields.size() == 1 && known->fields[0].max() != UINT32_MAX) {
      fields = text(known->fields[0].name, "=", known->fields[0].get(value));
    }
  }
  return fields.empty() ? hex(value) : text(hex(value), " (", fields, ")");
}

std::string assignment(uint64_t address, uint32_t value, const RegisterMap& registers) {
  return text(register_name(address, registers), " = ", value_of(address, value, registers));
}

std::string raw_words(Body body, const RegisterMap& /*registers*/) {
  constexpr size_t kShown = 8;
  std::string words;
  for (const uint32_t word : body.first(std::min(body.size(), kShown))) words += hex(word) + " ";
  return text(words, body.size() > kShown ? "... " : "", "(", body.size(), " dwords)");
}

template <const Space& space>
std::string set_registers(Body body, const RegisterMap& registers) {
  std::string writes;
  for (size_t i = 1; i < body.size(); ++i) {
    writes +=
        text(i > 1 ? "; " : "", assignment(space.first + (body[0] & 0xFFFF) + i - 1, body[i], registers));
  }
  return writes;
}

std::string predicate(Body body, const RegisterMap& /*registers*/) {
  std::string xccs;
  for (int xcc = 0; xcc < 8; ++xcc) {
    if ((body[0] >> (pred_exec::kXccShift + xcc) & 1) != 0) xccs += text(xccs.empty() ? "XCC " : ",", xcc);
  }
  return text(xccs.empty() ? "no XCC" : xccs, " runs the next ", body[0] & pred_exec::kMaxDwords, " dwords");
}

std::string copy(Body body, const RegisterMap& registers) {
  using namespace copy_data;
  const uint32_t from = body[0] & kLocationMask;
  const uint32_t to = body[0] >> kDestinationShift & kLocationMask;
  const uint64_t source = join(body[1], body[2]);
  const uint64_t destination = join(body[3], body[4]);
  const auto place = [&](uint32_t location, uint64_t address) {
    if (location == kGpuClock) return std::string("GPU clock");
    const bool is_register = location == kRegister || location == kPerfCounter;
    return is_register ? register_name(address, registers) : text("[", hex(address), "]");
  };
  const bool to_register = to == kRegister || to == kPerfCounter;
  const std::string value = from != kImmediate ? place(from, source)
                            : to_register      ? value_of(destination, body[1], registers)
                                               : hex(body[1]);
  return text(place(to, destination), " = ", value, (body[0] & k64Bits) != 0 ? ", 64 bits" : "",
              from == kPerfCounter || to == kPerfCounter ? ", privileged" : "",
              (body[0] & kConfirm) != 0 ? ", confirmed" : "");
}

std::string write_words(Body body, const RegisterMap& registers) {
  if ((body[0] >> copy_data::kDestinationShift & copy_data::kLocationMask) == copy_data::kRegister) {
    if (body.size() == 4) return assignment(body[1], body[3], registers);
    std::string words = register_name(body[1], registers) + " =";
    for (const uint32_t word : body.subspan(3)) words += " " + hex(word);
    return words;
  }
  return text("[", hex(join(body[1], body[2])), "] = ", raw_words(body.subspan(3), registers));
}

std::string wait(Body body, const RegisterMap& registers) {
  constexpr std::array kTests{"is anything or", "<", "<=", "==", "!=", ">=", ">", "?"};
  const bool in_memory = (body[0] & wait_reg_mem::kInMemory) != 0;
  const std::string masked =
      in_memory ? text("[", hex(join(body[1], body[2])), "] & ", hex(body[4]))
                : text(register_name(body[1], registers), " & ", value_of(body[1], body[4], registers));
  return text("until ", masked, " ", kTests[body[0] & wait_reg_mem::kFunctionMask], " ", hex(body[3]));
}

std::string event(Body body, const RegisterMap& /*registers*/) {
  if (body[0] == kCsPartialFlush) return "CS_PARTIAL_FLUSH (wait for idle)";
  return body[0] == kThreadTraceFinish ? "THREAD_TRACE_FINISH" : "event " + hex(body[0]);
}

std::string flush(Body body, const RegisterMap& /*registers*/) {
  return text("flush ", join(body[1], body[2]) << acquire_mem::kUnitShift, " bytes at ",
              hex(join(body[3], body[4]) << acquire_mem::kUnitShift));
}

std::string call(Body body, const RegisterMap& /*registers*/) {
  return text(body[2] & indirect_buffer::kMaxDwords, " dwords at ", hex(join(body[0], body[1])));
}

struct PacketKind {
  Opcode opcode;
  std::string_view name;
  size_t least_body;
  std::string (*describe)(Body, const RegisterMap&);
};

constexpr PacketKind kPacketKinds[] = {
    {kNop, "NOP", 0, raw_words},
    {kPredExec, "PRED_EXEC", 1, predicate},
    {kWriteData, "WRITE_DATA", 4, write_words},
    {kWaitRegMem, "WAIT_REG_MEM", 6, wait},
    {kIndirectBuffer, "INDIRECT_BUFFER", 3, call},
    {kCopyData, "COPY_DATA", 5, copy},
    {kEventWrite, "EVENT_WRITE", 1, event},
    {kAcquireMem, "ACQUIRE_MEM", 6, flush},
    {kSetShReg, "SET_SH_REG", 2, set_registers<kShaderSpace>},
    {kSetUconfigReg, "SET_UCONFIG_REG", 2, set_registers<kUserSpace>},
};

std::string spaces_after(size_t used, size_t width) {
  return std::string(width - std::min(used, width), ' ');
}

}  // namespace

std::string describe_packet(std::span<const uint32_t> words, const RegisterMap& registers) {
  if (words.empty()) return "no packet";
  if (!is_header(words[0])) return hex(words[0]) + " is not a type-3 packet header";
  const auto* kind = std::ranges::find(kPacketKinds, opcode_of(words[0]), &PacketKind::opcode);
  const bool known = kind != std::end(kPacketKinds);
  std::string name = known ? std::string(kind->name) : "opcode " + hex(opcode_of(words[0]));
  name += spaces_after(name.size(), 17);

  const size_t size = dwords_of(words[0]);
  if (size > words.size()) return text(name, "is cut off after ", words.size(), " of its ", size, " dwords");
  const Body body = words.subspan(1, size - 1);
  if (!known) return name + "unknown: " + raw_words(body, registers);
  if (body.size() < kind->least_body) return name + "too short: " + raw_words(body, registers);
  return name + kind->describe(body, registers);
}

std::string disassemble(std::span<const uint32_t> words, const RegisterMap& registers) {
  std::string listing;
  size_t predicated_until = 0;
  for (size_t at = 0; at < words.size(); at += is_header(words[at]) ? dwords_of(words[at]) : 1) {
    const std::string position = text(at);
    listing += text(spaces_after(position.size(), 7), position, at < predicated_until ? "    " : "  ",
                    describe_packet(words.subspan(at), registers), "\n");
    if (words[at] == header(kPredExec, 2) && at + 1 < words.size()) {
      predicated_until = at + 2 + (words[at + 1] & pred_exec::kMaxDwords);
    }
  }
  return listing;
}

std::string disassemble(std::string_view title, std::span<const uint32_t> words,
                        const RegisterMap& registers) {
  return text(title, ": ", words.size(), " dwords (", words.size_bytes(), " bytes)\n",
              disassemble(words, registers));
}

}  // namespace aqlprof::pm4
