// Kernels named racy_* have a race, and the others have none. All take 4 workgroups of 256, and two buffers
// of 1024 words that start as zeros.
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define INDEX (GROUP * 256 + ITEM)
#define KERNEL(name) __kernel void name(__global int* data, __global int* flags)

#define WORKGROUP __OPENCL_MEMORY_SCOPE_WORK_GROUP
#define DEVICE __OPENCL_MEMORY_SCOPE_DEVICE
#define ATOMIC(space, pointer) ((space atomic_int*)(pointer))

static void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define NO_BARRIER() __asm__ volatile("" ::: "memory")

// Each pair differs only in one barrier.
#define WITH_AND_WITHOUT(name, body) \
  KERNEL(name){body(barrier)} KERNEL(racy_##name) { body(NO_BARRIER) }

#define READ_AFTER_WRITE(between) \
  __local int tile[256];          \
  tile[ITEM] = ITEM;              \
  between();                      \
  data[INDEX] = tile[(ITEM + 192) % 256];
WITH_AND_WITHOUT(read_after_write, READ_AFTER_WRITE)

#define WRITE_AFTER_READ(between)     \
  __local int tile[256];              \
  tile[ITEM] = ITEM;                  \
  barrier();                          \
  const int other = tile[255 - ITEM]; \
  between();                          \
  tile[ITEM] = other;                 \
  barrier();                          \
  data[INDEX] = tile[ITEM ^ 1];
WITH_AND_WITHOUT(write_after_read, WRITE_AFTER_READ)

// The race does not change these sums, which are all 0.
#define REDUCTION(between)                            \
  __local int sums[256];                              \
  sums[ITEM] = flags[INDEX];                          \
  barrier();                                          \
  for (int step = 128; step > 0; step /= 2) {         \
    if (ITEM < step) sums[ITEM] += sums[ITEM + step]; \
    between();                                        \
  }                                                   \
  if (ITEM == 0) data[GROUP] = sums[0];
WITH_AND_WITHOUT(reduction, REDUCTION)

#define THROUGH_GLOBAL(between) \
  flags[INDEX] = ITEM;          \
  between();                    \
  data[INDEX] = flags[INDEX ^ 128];
WITH_AND_WITHOUT(through_global, THROUGH_GLOBAL)

#define ADD_TO_BIN __opencl_atomic_fetch_add(ATOMIC(__local, &bins[ITEM % 8]), 1, __ATOMIC_RELAXED, WORKGROUP)

#define CLEAR_BINS(between)     \
  __local int bins[8];          \
  if (ITEM < 8) bins[ITEM] = 0; \
  between();                    \
  ADD_TO_BIN;                   \
  barrier();                    \
  data[INDEX] = bins[ITEM % 8];
WITH_AND_WITHOUT(clear_bins, CLEAR_BINS)

#define READ_BINS(between)      \
  __local int bins[8];          \
  if (ITEM < 8) bins[ITEM] = 0; \
  barrier();                    \
  ADD_TO_BIN;                   \
  between();                    \
  if (ITEM >= 248) data[INDEX] = bins[ITEM % 8];
WITH_AND_WITHOUT(read_bins, READ_BINS)

// A barrier does nothing for other workgroups.
KERNEL(racy_across_workgroups) {
  flags[INDEX] = ITEM;
  barrier();
  data[INDEX] = flags[INDEX ^ 256];
}

KERNEL(racy_within_a_wave) { data[INDEX / 2] = ITEM; }

KERNEL(racy_count_in_a_wave) {
  if (INDEX < 2) *data += 1;
}

KERNEL(racy_in_one_byte) {
  if (ITEM == 0 && GROUP == 0) *data = 1;
  if (ITEM == 0 && GROUP == 1) *flags = ((__global char*)data)[3];
}

// An atomic elsewhere, before both accesses, orders neither.
KERNEL(racy_after_a_ticket) {
  if (ITEM == 0) *data += __opencl_atomic_fetch_add(ATOMIC(__global, flags), 1, __ATOMIC_RELAXED, DEVICE);
}

KERNEL(neighbouring_bytes) { ((__global char*)data)[ITEM * 4 + GROUP] = ITEM + GROUP; }

KERNEL(all_set_one_flag) { *flags = 1; }

KERNEL(a_wave_scales_as_one) {
  if (ITEM < 32) data[GROUP] = data[GROUP] * flags[0] + flags[1];
}

KERNEL(all_read_one_word) { data[INDEX] = flags[ITEM % 2]; }

KERNEL(flag_between_workgroups) {
  while (GROUP < 3 &&
         __opencl_atomic_load(ATOMIC(__global, &flags[GROUP + 1]), __ATOMIC_ACQUIRE, DEVICE) == 0) {
  }
  data[INDEX] = GROUP < 3 ? data[(INDEX + 256) ^ 128] + 1 : 1;
  barrier();
  if (ITEM == 0) __opencl_atomic_store(ATOMIC(__global, &flags[GROUP]), 1, __ATOMIC_RELEASE, DEVICE);
}

#define FLAG_IN_LDS(writer, reader)                                                          \
  __local int flag;                                                                          \
  __local int message;                                                                       \
  if (ITEM == 0) flag = 0;                                                                   \
  barrier();                                                                                 \
  if (ITEM == writer) {                                                                      \
    message = GROUP;                                                                         \
    __opencl_atomic_store(ATOMIC(__local, &flag), 1, __ATOMIC_RELEASE, WORKGROUP);           \
  }                                                                                          \
  if (ITEM == reader) {                                                                      \
    while (__opencl_atomic_load(ATOMIC(__local, &flag), __ATOMIC_ACQUIRE, WORKGROUP) == 0) { \
    }                                                                                        \
    data[INDEX] = message;                                                                   \
  }
KERNEL(flag_to_a_later_wave){FLAG_IN_LDS(0, 255)} KERNEL(flag_to_an_earlier_wave) { FLAG_IN_LDS(255, 0) }
