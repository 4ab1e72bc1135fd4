// Kernels whose counts can be worked out by hand.
#define ITEM __builtin_amdgcn_workitem_id_x()
#define ID (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + ITEM)

typedef unsigned uint;
typedef unsigned long ulong;
typedef uint uint4 __attribute__((ext_vector_type(4)));
typedef float float2 __attribute__((ext_vector_type(2)));
typedef float float16 __attribute__((ext_vector_type(16)));

static void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void copy(global const uint* in, global uint* out) { out[ID] = in[ID]; }

kernel void wide_copy(global const uint4* in, global uint4* out) { out[ID] = in[ID]; }

kernel void gather(global const uint* in, global uint* out, ulong stride) { out[ID] = in[ID * stride]; }

// Each workgroup reads all the words, so many times over.
kernel void reread(global const uint* in, global uint* out, ulong words, ulong times) {
  uint sum = 0;
#pragma nounroll
  for (uint at = ITEM; at < words * times; at += __builtin_amdgcn_workgroup_size_x()) sum += in[at & (words - 1)];
  out[ID] = sum;
}

kernel void tally(global uint* out, ulong stride) { __atomic_fetch_add(out + ID * stride, ID, __ATOMIC_RELAXED); }

#define MULTIPLY_ADDS(name, type)                                                       \
  kernel void name(global type* data, ulong times, ulong lanes) {                       \
    if (ITEM % 64 >= lanes) return;                                                     \
    type x = data[ID];                                                                  \
    for (uint i = 0; i < (uint)times; i += 32) {                                        \
      _Pragma("unroll") for (uint j = 0; j < 32; ++j) x = x * x + x;                    \
    }                                                                                   \
    data[ID] = x;                                                                       \
  }
MULTIPLY_ADDS(singles, float)
MULTIPLY_ADDS(pairs, float2)
MULTIPLY_ADDS(doubles, double)

kernel void banks(global uint* out, ulong stride) {
  volatile local uint words[64 * 33];
  words[ITEM * stride] = ITEM;
  out[ID] = words[ITEM * stride];
}

kernel void spill(global uint* out, ulong zero) {
  volatile uint words[64];
#pragma nounroll
  for (uint i = 0; i < 64; ++i) words[i] = ID;
  out[ID] = words[zero];
}

#if __gfx908__ || __gfx90a__ || __gfx942__ || __gfx950__
kernel void matrices(global float16* data, ulong times) {
  float16 sum = data[ID];
  for (uint i = 0; i < (uint)times; ++i) sum = __builtin_amdgcn_mfma_f32_32x32x2f32(1, 2, sum, 0, 0, 0);
  data[ID] = sum;
}
#endif

static __attribute__((noinline)) uint collatz(uint n) { return n % 2 == 0 ? n / 2 : 3 * n + 1; }

// Loops, calls, LDS and barriers.
kernel void winding(global uint* out) {
  local uint steps[256];
  uint count = 0;
  for (uint n = ID % 11 + 1; n != 1; n = collatz(n)) ++count;
  steps[ITEM] = count;
  barrier();
  out[ID] = steps[255 - ITEM];
}
