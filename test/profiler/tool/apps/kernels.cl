// Kernels for tests of the profiler. None takes arguments, and none touches global memory.
kernel void first(void) { __builtin_amdgcn_s_sleep(1); }
kernel void second(void) { __builtin_amdgcn_s_sleep(2); }

// void la::scale<float, 4>(float*, int)
kernel void mangled(void) __asm__("_ZN2la5scaleIfLi4EEEvPT_i");
kernel void mangled(void) { __builtin_amdgcn_s_sleep(3); }

kernel void odd(void) __asm__("=odd, \"name\" <b>&amp;</b></script>");
kernel void odd(void) { __builtin_amdgcn_s_sleep(4); }

// 4096 bytes of LDS, and registers up to v99 and s39.
kernel void heavy(void) {
  volatile local int shared[1024];
  shared[__builtin_amdgcn_workitem_id_x()] = 1;
  __asm__ volatile("" ::: "v99", "s39");
}
