#include "simulator/execute/waits.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace aqlprof::sim::execute {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

bool atomic_returns(const isa::Syntax& syntax) {
  const isa::Modifier* hint = syntax.find("th");
  return syntax.has("glc") || syntax.has("sc0") ||
         (hint != nullptr && hint->value.find("RETURN") != std::string::npos);
}

uint8_t queues_joined(const isa::Syntax& syntax, const Architecture& architecture) {
  const std::string_view name = syntax.mnemonic;
  if (name.starts_with("ds_")) return 1 << Waits::kLds;
  if (starts_with_any(name, {"s_load", "s_buffer_load", "s_scratch_", "s_store", "s_buffer_store", "s_atomic",
                             "s_buffer_atomic", "s_dcache", "s_memtime", "s_memrealtime", "s_sendmsg_rtn"})) {
    return 1 << Waits::kScalar;
  }
  if (!starts_with_any(name, {"global_", "flat_", "scratch_", "buffer_", "tbuffer_"})) return 0;
  const auto says = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
  const bool only_writes = says("_store") || says("_wb") || (says("_atomic") && !atomic_returns(syntax));
  const Waits::Queue queue = only_writes && architecture.major >= 10 ? Waits::kStores : Waits::kLoads;
  return 1 << queue | (name.starts_with("flat_") ? 1 << Waits::kLds : 0);
}

// Takes a counter's name in any generation.
void wait_for(std::string_view counter, int64_t count, Waits& waits) {
  const auto left = static_cast<uint8_t>(count & 63);
  if (counter == "vmcnt" || counter == "loadcnt") waits.left[Waits::kLoads] = left;
  if (counter == "vscnt" || counter == "storecnt") waits.left[Waits::kStores] = left;
  if (counter == "lgkmcnt" || counter == "dscnt") waits.left[Waits::kLds] = left;
  if ((counter == "lgkmcnt" || counter == "kmcnt") && left == 0) waits.left[Waits::kScalar] = 0;
}

void read_wait(const isa::Syntax& syntax, const Architecture& architecture, Waits& waits) {
  const std::string_view name = syntax.mnemonic;
  const std::string_view last_word = name.substr(name.rfind('_') + 1);
  const int64_t count = syntax.operands.empty() ? 0 : syntax.operands.back().integer;
  if (name == "s_wait_idle" || (name == "s_waitcnt" && architecture.major >= 12)) {
    waits.left = {};
  } else if (name == "s_waitcnt") {
    for (const char* counter : {"vmcnt", "lgkmcnt"}) {
      if (const auto left = syntax.number(counter)) wait_for(counter, *left, waits);
    }
  } else {
    wait_for(last_word, count, waits);
    if (name == "s_wait_loadcnt_dscnt") wait_for("loadcnt", count >> 8, waits);
    if (name == "s_wait_storecnt_dscnt") wait_for("storecnt", count >> 8, waits);
  }
  waits.is_wait = std::ranges::min(waits.left) != Waits::kAny;
}

}  // namespace

RegisterSet register_set(uint16_t first, uint16_t count) {
  constexpr size_t kScalars = 128, kVectors = 256;
  RegisterSet set;
  for (size_t number = first; number < size_t{first} + count; ++number) {
    set[number < isa::kFirstVector ? number % kScalars : kScalars + number % kVectors] = true;
  }
  return set;
}

Waits waits_of(std::span<const isa::Syntax> parts, const Architecture& architecture) {
  Waits waits;
  if (architecture.major == 9) waits.lds_depth = 15;
  for (const isa::Syntax& syntax : parts) {
    if (syntax.mnemonic.starts_with("s_wait")) read_wait(syntax, architecture, waits);
    waits.joined |= queues_joined(syntax, architecture);
    waits.loads_half |= syntax.mnemonic.find("_d16") != std::string::npos;
    for (const isa::Operand& operand : syntax.operands) {
      if (operand.kind != isa::Operand::Kind::kRegisters) continue;
      waits.named |= register_set(operand.first, operand.count);
      if (waits.joined != 0 && &operand == syntax.operands.data()) waits.loaded = waits.named;
    }
  }
  return waits;
}

}  // namespace aqlprof::sim::execute
