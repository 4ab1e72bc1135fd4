// Kernels that try how workgroups are run. The instructions' arithmetic is tried elsewhere.
#define ITEM(axis) __builtin_amdgcn_workitem_id_##axis()
#define GROUP(axis) __builtin_amdgcn_workgroup_id_##axis()
#define ID(axis) (GROUP(axis) * __builtin_amdgcn_workgroup_size_##axis() + ITEM(axis))

typedef unsigned uint;
typedef unsigned long ulong;

static void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void coordinates(global uint* out, ulong width, ulong height) {
  out[(ID(z) * height + ID(y)) * width + ID(x)] += ID(x) | ID(y) << 8 | ID(z) << 16;
}

kernel void group_sums(global const uint* in, global uint* out) {
  local uint part[256];
  part[ITEM(x)] = in[ID(x)];
  for (uint step = 128; step > 0; step /= 2) {
    barrier();
    if (ITEM(x) < step) part[ITEM(x)] += part[ITEM(x) + step];
  }
  if (ITEM(x) == 0) __atomic_fetch_add(out, part[0], __ATOMIC_RELAXED);
}

static __attribute__((noinline)) uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

kernel void recursion(global uint* out) { out[ID(x)] = fibonacci(ID(x) % 12); }

// Each workgroup waits for the one after it.
kernel void relay(global uint* turn, global uint* order, ulong groups) {
  if (ITEM(x) != 0) return;
  const uint mine = groups - 1 - GROUP(x);
  while (__atomic_load_n(turn, __ATOMIC_ACQUIRE) != mine) __builtin_amdgcn_s_sleep(1);
  order[mine] = GROUP(x);
  __atomic_store_n(turn, mine + 1, __ATOMIC_RELEASE);
}

kernel void lds_at(global uint* out, ulong shift) {
  volatile local uint words[64];
  words[ITEM(x) + shift] = 1;
  out[0] = words[0];
}

// The last work-item loads from past the end, and keeps what it got only if `keepers` is 64.
kernel void lds_neighbour(global uint* out, ulong keepers) {
  volatile local uint words[64];
  words[ITEM(x)] = ITEM(x);
  barrier();
  const uint next = 3 * words[ITEM(x) + 1];
  out[ITEM(x)] = ITEM(x) < (uint)keepers ? next : 7;
}

kernel void scratch_at(global uint* out, ulong index) {
  volatile uint words[8];
  words[index] = 1;
  out[0] = words[0];
}

kernel void trap(void) { __builtin_trap(); }

kernel void no_instruction(void) { __asm__ volatile(".long 0xffffffff"); }

kernel void endless(global volatile uint* out) {
  for (uint i = 0;; ++i) *out = i;
}
