#include "profiler/decode/footprint.h"

#include <initializer_list>

namespace aqlprof::decode {
namespace {

using K = StepKind;
using Flow = Footprint::Flow;
using Presence = Footprint::Presence;

constexpr std::uint32_t any_of(std::initializer_list<StepKind> kinds) {
  std::uint32_t mask = 0;
  for (const StepKind kind : kinds) mask |= 1U << static_cast<int>(kind);
  return mask;
}

constexpr Footprint scalar(std::initializer_list<StepKind> kinds, Presence presence = Presence::kAlways) {
  return {.kinds = any_of(kinds) | any_of({K::kUnknown}), .presence = presence};
}

constexpr Footprint vector(std::initializer_list<StepKind> kinds) {
  return {.kinds = scalar(kinds).kinds, .may_be_skipped = true};
}

constexpr Footprint kWait = scalar({K::kImmediate});
constexpr Footprint kSilent = {.presence = Presence::kNever};
constexpr Footprint kScalarMemory = scalar({K::kSmem});
constexpr Footprint kVectorMemory = vector({K::kVmem, K::kFlat});
constexpr Footprint kIndirect = {any_of({K::kJump, K::kSalu}), Flow::kIndirect};
// No capture shows how chips report these, and AMD's decoder is as lenient.
constexpr Footprint kControl = scalar({K::kImmediate, K::kMessage, K::kSalu}, Presence::kSometimes);
constexpr Footprint kHint = scalar({K::kImmediate}, Presence::kUsually);
constexpr Footprint kCacheControl =
    scalar({K::kImmediate, K::kSmem, K::kVmem, K::kFlat}, Presence::kSometimes);

struct FootprintRule {
  std::initializer_list<std::string_view> prefixes;
  Footprint footprint;
};

// The first that matches holds.
const FootprintRule kFootprintRules[] = {
    {{"v_"}, vector({K::kValu})},
    {{"s_delay_alu", "s_singleuse"}, kSilent},
    {{"s_barrier_wait", "s_waitcnt_depctr", "s_wait_alu"}, scalar({K::kImmediate}, Presence::kSometimes)},
    {{"s_wait"}, kWait},
    {{"s_nop", "s_clause", "s_sleep", "s_setprio"}, kHint},
    {{"s_barrier_"}, scalar({K::kMessage, K::kImmediate, K::kSalu})},
    {{"s_barrier"}, {.kinds = any_of({K::kBarrier, K::kMessage, K::kImmediate}), .has_release = true}},
    {{"s_endpgm"}, {any_of({K::kEnd, K::kMessage, K::kImmediate, K::kUnknown}), Flow::kEnd}},
    {{"s_cbranch"}, {any_of({K::kTaken, K::kNotTaken}), Flow::kBranch}},
    {{"s_branch"}, {any_of({K::kTaken, K::kNotTaken}), Flow::kDirect}},
    {{"s_call"}, {any_of({K::kJump, K::kTaken, K::kSalu}), Flow::kDirect}},
    {{"s_setpc", "s_swappc", "s_set_pc", "s_swap_pc", "s_rfe"}, kIndirect},
    {{"s_getpc", "s_get_pc"}, scalar({K::kSalu, K::kJump})},
    {{"s_trap"}, scalar({K::kTrap, K::kImmediate, K::kMessage}, Presence::kUsually)},
    {{"s_sendmsg", "s_wakeup", "s_set_inst", "s_inst_prefetch", "s_setkill", "s_sethalt", "s_setvskip",
      "s_set_gpr", "s_version", "s_ttracedata", "s_incperf", "s_decperf", "s_round_mode", "s_denorm_mode",
      "s_icache_inv", "s_get_barrier"},
     kControl},
    {{"s_dcache", "s_gl1_inv", "buffer_gl", "buffer_inv", "buffer_wb", "global_inv", "global_wb"},
     kCacheControl},
    {{"s_load", "s_store", "s_buffer", "s_atomic", "s_atc", "s_scratch", "s_prefetch"}, kScalarMemory},
    {{"s_memtime", "s_memrealtime", "s_get_waveid"}, scalar({K::kSmem, K::kSalu})},
    {{"s_"}, scalar({K::kSalu})},
    {{"ds_", "lds_"}, vector({K::kLds, K::kRayTrace})},
    {{"image_bvh"}, vector({K::kRayTrace})},
    {{"flat_", "global_", "scratch_", "buffer_", "tbuffer_", "image_"}, kVectorMemory},
};

}  // namespace

Footprint footprint_of(std::string_view instruction) {
  for (const FootprintRule& rule : kFootprintRules) {
    for (const std::string_view prefix : rule.prefixes) {
      if (instruction.starts_with(prefix)) return rule.footprint;
    }
  }
  return {};
}

}  // namespace aqlprof::decode
