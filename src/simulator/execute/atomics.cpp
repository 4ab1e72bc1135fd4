// What each atomic operation makes of the value in memory.
#include "simulator/execute/numbers.h"
#include "simulator/execute/transfer.h"

namespace aqlprof::sim::execute {
namespace {

template <typename T, typename Meaning>
constexpr Atomic atomic_on(std::string_view in_memory, std::string_view in_lds, Meaning /*meaning*/) {
  return {in_memory, in_lds, sizeof(T), [](uint64_t old, uint64_t data, uint64_t second) -> uint64_t {
            return to_bits<T>(Meaning{}(from_bits<T>(old), from_bits<T>(data), from_bits<T>(second)));
          }};
}

constexpr auto kSwap = [](auto, auto data, auto) { return data; };
constexpr auto kSwapIfSecond = [](auto old, auto data, auto second) { return old == second ? data : old; };
constexpr auto kSwapIfFirst = [](auto old, auto data, auto second) { return old == data ? second : old; };
constexpr auto kAdd = [](auto old, auto data, auto) { return old + data; };
constexpr auto kSubtract = [](auto old, auto data, auto) { return old - data; };
constexpr auto kSubtractFrom = [](auto old, auto data, auto) { return data - old; };
constexpr auto kLesser = [](auto old, auto data, auto) { return lesser(old, data); };
constexpr auto kGreater = [](auto old, auto data, auto) { return greater(old, data); };
constexpr auto kAnd = [](auto old, auto data, auto) { return old & data; };
constexpr auto kOr = [](auto old, auto data, auto) { return old | data; };
constexpr auto kXor = [](auto old, auto data, auto) { return old ^ data; };
constexpr auto kMaskedOr = [](auto old, auto data, auto second) { return (old & ~data) | second; };
constexpr auto kIncrement = [](auto old, auto data, auto) { return old >= data ? 0 : old + 1; };
constexpr auto kDecrement = [](auto old, auto data, auto) { return old == 0 || old > data ? data : old - 1; };
constexpr auto kSubtractToZero = [](auto old, auto data, auto) { return old >= data ? old - data : 0; };
constexpr auto kSubtractIfEnough = [](auto old, auto data, auto) { return old >= data ? old - data : old; };
constexpr auto kWrap = [](auto old, auto data, auto second) {
  return old >= data ? old - data : old + second;
};
constexpr auto kAddHalves = [](uint32_t old, uint32_t data, uint32_t) {
  return pair_of(to_half(double{from_half(old)} + from_half(data)),
                 to_half(double{from_half(old >> 16)} + from_half(data >> 16)));
};
constexpr auto kAddBfloats = [](uint32_t old, uint32_t data, uint32_t) {
  return pair_of(to_bfloat(from_bfloat(old) + from_bfloat(data)),
                 to_bfloat(from_bfloat(old >> 16) + from_bfloat(data >> 16)));
};

constexpr Atomic kAtomics[] = {
    atomic_on<uint32_t>("swap swap_b32", "wrxchg_b32 storexchg_b32", kSwap),
    atomic_on<uint64_t>("swap_x2 swap_b64", "wrxchg_b64 storexchg_b64", kSwap),
    atomic_on<uint32_t>("cmpswap cmpswap_b32", "cmpstore_b32", kSwapIfSecond),
    atomic_on<uint64_t>("cmpswap_x2 cmpswap_b64", "cmpstore_b64", kSwapIfSecond),
    atomic_on<float>("fcmpswap cmpswap_f32", "cmpstore_f32", kSwapIfSecond),
    atomic_on<double>("fcmpswap_x2", "cmpstore_f64", kSwapIfSecond),
    atomic_on<uint32_t>("", "cmpst_b32", kSwapIfFirst),
    atomic_on<uint64_t>("", "cmpst_b64", kSwapIfFirst),
    atomic_on<float>("", "cmpst_f32", kSwapIfFirst),
    atomic_on<double>("", "cmpst_f64", kSwapIfFirst),
    atomic_on<uint32_t>("add add_u32", "add_u32", kAdd),
    atomic_on<uint64_t>("add_x2 add_u64", "add_u64", kAdd),
    atomic_on<float>("add_f32", "add_f32", kAdd),
    atomic_on<double>("add_f64", "add_f64", kAdd),
    atomic_on<uint32_t>("pk_add_f16", "pk_add_f16", kAddHalves),
    atomic_on<uint32_t>("pk_add_bf16", "pk_add_bf16", kAddBfloats),
    atomic_on<uint32_t>("sub sub_u32", "sub_u32", kSubtract),
    atomic_on<uint64_t>("sub_x2 sub_u64", "sub_u64", kSubtract),
    atomic_on<uint32_t>("", "rsub_u32", kSubtractFrom),
    atomic_on<uint64_t>("", "rsub_u64", kSubtractFrom),
    atomic_on<uint32_t>("csub csub_u32 sub_clamp_u32", "sub_clamp_u32", kSubtractToZero),
    atomic_on<uint32_t>("cond_sub_u32", "cond_sub_u32", kSubtractIfEnough),
    atomic_on<uint32_t>("", "wrap_b32", kWrap),
    atomic_on<int32_t>("smin min_i32", "min_i32", kLesser),
    atomic_on<int64_t>("smin_x2 min_i64", "min_i64", kLesser),
    atomic_on<uint32_t>("umin min_u32", "min_u32", kLesser),
    atomic_on<uint64_t>("umin_x2 min_u64", "min_u64", kLesser),
    atomic_on<float>("fmin min_f32 min_num_f32", "min_f32 min_num_f32", kLesser),
    atomic_on<double>("fmin_x2 min_f64", "min_f64 min_num_f64", kLesser),
    atomic_on<int32_t>("smax max_i32", "max_i32", kGreater),
    atomic_on<int64_t>("smax_x2 max_i64", "max_i64", kGreater),
    atomic_on<uint32_t>("umax max_u32", "max_u32", kGreater),
    atomic_on<uint64_t>("umax_x2 max_u64", "max_u64", kGreater),
    atomic_on<float>("fmax max_f32 max_num_f32", "max_f32 max_num_f32", kGreater),
    atomic_on<double>("fmax_x2 max_f64", "max_f64 max_num_f64", kGreater),
    atomic_on<uint32_t>("and and_b32", "and_b32", kAnd),
    atomic_on<uint64_t>("and_x2 and_b64", "and_b64", kAnd),
    atomic_on<uint32_t>("or or_b32", "or_b32", kOr),
    atomic_on<uint64_t>("or_x2 or_b64", "or_b64", kOr),
    atomic_on<uint32_t>("xor xor_b32", "xor_b32", kXor),
    atomic_on<uint64_t>("xor_x2 xor_b64", "xor_b64", kXor),
    atomic_on<uint32_t>("", "mskor_b32", kMaskedOr),
    atomic_on<uint64_t>("", "mskor_b64", kMaskedOr),
    atomic_on<uint32_t>("inc inc_u32", "inc_u32", kIncrement),
    atomic_on<uint64_t>("inc_x2 inc_u64", "inc_u64", kIncrement),
    atomic_on<uint32_t>("dec dec_u32", "dec_u32", kDecrement),
    atomic_on<uint64_t>("dec_x2 dec_u64", "dec_u64", kDecrement),
};

template <typename T>
Atomic::Outcome update_atomically(std::byte* at, const Atomic& atomic, uint64_t data, uint64_t second) {
  const std::atomic_ref value(*reinterpret_cast<T*>(at));
  for (T old = value.load();;) {
    const auto updated = static_cast<T>(atomic.updated(old, data, second));
    if (value.compare_exchange_weak(old, updated)) return {old, old != updated};
  }
}

}  // namespace

Atomic::Outcome Atomic::apply(std::byte* at, uint64_t data, uint64_t second, uint32_t lane) const {
  if (reinterpret_cast<uintptr_t>(at) % bytes != 0) {
    throw Violation{"an atomic operation on " + std::to_string(bytes) + " bytes is not aligned", lane};
  }
  return (bytes == 8 ? update_atomically<uint64_t> : update_atomically<uint32_t>)(at, *this, data, second);
}

std::span<const Atomic> atomics() { return kAtomics; }

}  // namespace aqlprof::sim::execute
