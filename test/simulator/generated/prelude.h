// What generated kernels stand on, in C for a GPU and for the host alike.
typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long u64;
typedef long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
typedef VECTOR(u8, 4) u8x4;
typedef VECTOR(u16, 2) u16x2;
typedef VECTOR(i16, 2) i16x2;
typedef VECTOR(u32, 4) u32x4;
typedef VECTOR(f16, 2) f16x2;
typedef VECTOR(f32, 2) f32x2;

#define LANE (ITEM % WAVE)
#define FUNCTION static __attribute__((noinline))
#define ATOMIC(operation, cell, value) __atomic_fetch_##operation(cell, value, __ATOMIC_RELAXED)

// Machines differ in which NaN they make.
#define DEFINE_BITS(real, whole) \
  static u64 bits_##real(real x) { return x != x ? 1 : __builtin_bit_cast(whole, x); }
DEFINE_BITS(f16, u16)
DEFINE_BITS(f32, u32)
DEFINE_BITS(f64, u64)

static void multiply_atomically(u32* cell, u32 factor) {
  u32 seen = __atomic_load_n(cell, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(cell, &seen, seen * factor, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

#ifdef __AMDGCN__

#define KERNEL __attribute__((amdgpu_kernel, visibility("protected")))
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define BARRIER()                                        \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
  __builtin_amdgcn_s_barrier();                          \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")
#define IN_BF16(a, operation, b) (f32)(__bf16)((__bf16)(a)operation(__bf16)(b))
#define RECIPROCAL_ROOT __builtin_amdgcn_rsqf
#define MOVE(builtin, value, source) builtin

static u64 ballot(int vote) { return __builtin_amdgcn_ballot_w64(vote); }

static u32 votes_below(int vote) {
  const u64 votes = ballot(vote);
  return __builtin_amdgcn_mbcnt_hi(votes >> 32, __builtin_amdgcn_mbcnt_lo(votes, 0));
}

#else

#include <ucontext.h>

// Each work-item is a coroutine, and a barrier passes the turn on.
static u32 ITEM, GROUP, ended;
static ucontext_t turns, items[ITEMS];
static char stacks[ITEMS][1 << 16];

#define KERNEL
#define SHARED static
#define BARRIER() swapcontext(&items[ITEM], &turns)

static f32 to_bf16(f32 x) {
  const u32 bits = __builtin_bit_cast(u32, x);
  return x != x ? x : __builtin_bit_cast(f32, bits + 0x7fff + (bits >> 16 & 1) & 0xffff0000);
}

#define IN_BF16(a, operation, b) to_bf16(to_bf16(a) operation to_bf16(b))
#define RECIPROCAL_ROOT(x) 1 / __builtin_sqrt(x)
#define MOVE(builtin, value, source) shared_by_all(value)[source]

static const u32* shared_by_all(u32 value) {
  static u32 values[ITEMS];
  BARRIER();
  values[ITEM] = value;
  BARRIER();
  return values;
}

static u64 ballot(int vote) {
  const u32* votes = shared_by_all(vote);
  u64 mask = 0;
  for (u32 lane = 0; lane < WAVE && ITEM - LANE + lane < ITEMS; ++lane)
    mask |= (u64)votes[ITEM - LANE + lane] << lane;
  return mask;
}

static u32 votes_below(int vote) { return __builtin_popcountl(ballot(vote) & (1ul << LANE) - 1); }

static void (*running)(const u8*, u64*);
static const u8* input;
static u64* output;

static void run_item(void) {
  running(input, output);
  ++ended;
}

void launch(void (*kernel)(const u8*, u64*), const u8* in, u64* out) {
  running = kernel, input = in, output = out;
  for (GROUP = 0; GROUP < GROUPS; ++GROUP) {
    for (ITEM = 0; ITEM < ITEMS; ++ITEM) {
      getcontext(&items[ITEM]);
      items[ITEM].uc_stack = (stack_t){.ss_sp = stacks[ITEM], .ss_size = sizeof stacks[ITEM]};
      items[ITEM].uc_link = &turns;
      makecontext(&items[ITEM], run_item, 0);
    }
    for (ended = 0; ended < ITEMS;) {
      for (ITEM = 0; ITEM < ITEMS; ++ITEM) swapcontext(&turns, &items[ITEM]);
    }
  }
}

#endif
