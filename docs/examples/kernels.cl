// Keeps each wave busy for a moment. It takes no arguments, to keep the examples short.
kernel void spin(void) {
  for (int round = 0; round < 64; ++round) __builtin_amdgcn_s_sleep(1);
}

// y = 2x + y, in workgroups of 256.
kernel void saxpy(global const float* x, global float* y) {
  const unsigned i = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x();
  y[i] = 2 * x[i] + y[i];
}
