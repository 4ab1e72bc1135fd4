// Kernels named hasty_* use a register before its load has been waited for, and the others do not.
#define KERNEL(name, code)                                                                    \
  __kernel void name(__global int* data) {                                                    \
    __local int tile[1];                                                                      \
    __asm__ volatile(code ::"v"(data), "s"(__builtin_amdgcn_kernarg_segment_ptr()), "v"(tile) \
                     : "v20", "v21", "v22", "s20", "s21", "memory");                          \
  }

#if defined(__GFX11__) || defined(__GFX12__)
#define LOAD(to) "global_load_b32 " to ", %0, off\n"
#define FLAT_LOAD(to) "flat_load_b32 " to ", %0\n"
#define STORE(from) "global_store_b32 %0, " from ", off\n"
#define LDS_LOAD(to) "ds_load_b32 " to ", %2\n"
#define SCALAR_LOAD(to) "s_load_b32 " to ", %1, 0\n"
#else
#define LOAD(to) "global_load_dword " to ", %0, off\n"
#define FLAT_LOAD(to) "flat_load_dword " to ", %0\n"
#define STORE(from) "global_store_dword %0, " from ", off\n"
#define LDS_LOAD(to) "ds_read_b32 " to ", %2\n"
#define SCALAR_LOAD(to) "s_load_dword " to ", %1, 0\n"
#endif

#ifdef __GFX12__
#define WAIT_LOADS(left) "s_wait_loadcnt " #left "\n"
#define WAIT_LDS(left) "s_wait_dscnt " #left "\n"
#define WAIT_SCALAR(left) "s_wait_kmcnt " #left "\n"
#else
#define WAIT_LOADS(left) "s_waitcnt vmcnt(" #left ")\n"
#define WAIT_LDS(left) "s_waitcnt lgkmcnt(" #left ")\n"
#define WAIT_SCALAR WAIT_LDS
#endif

#define USE(from) "v_mov_b32 v22, " from "\n"

KERNEL(load, LOAD("v20") WAIT_LOADS(0) USE("v20"))
KERNEL(hasty_load, LOAD("v20") USE("v20"))
KERNEL(hasty_store, LOAD("v20") STORE("v20"))
KERNEL(hasty_overwrite, LOAD("v22") USE("v20"))
KERNEL(hasty_wrong_counter, LOAD("v20") WAIT_LDS(0) USE("v20"))
KERNEL(same_destination, LOAD("v20") LOAD("v20") WAIT_LOADS(0) USE("v20"))
KERNEL(older_of_two, LOAD("v20") LOAD("v21") WAIT_LOADS(1) USE("v20"))
KERNEL(hasty_newer_of_two, LOAD("v20") LOAD("v21") WAIT_LOADS(1) USE("v21"))
KERNEL(flat, FLAT_LOAD("v20") WAIT_LOADS(0) USE("v20"))
KERNEL(hasty_flat, FLAT_LOAD("v20") WAIT_LDS(0) USE("v20"))
KERNEL(lds, LDS_LOAD("v20") LDS_LOAD("v21") WAIT_LDS(1) USE("v20"))
KERNEL(hasty_lds, LDS_LOAD("v20") LDS_LOAD("v21") WAIT_LDS(1) USE("v21"))
KERNEL(scalar, SCALAR_LOAD("s20") WAIT_SCALAR(0) USE("s20"))
// Scalar loads return in any order.
KERNEL(hasty_scalar, SCALAR_LOAD("s20") SCALAR_LOAD("s21") WAIT_SCALAR(1) USE("s20"))

// Stores have had a counter of their own since gfx10.
#ifdef __GFX9__
KERNEL(behind_a_store, LOAD("v20") STORE("v21") WAIT_LOADS(1) USE("v20"))
#else
KERNEL(hasty_behind_a_store, LOAD("v20") STORE("v21") WAIT_LOADS(1) USE("v20"))
#endif
