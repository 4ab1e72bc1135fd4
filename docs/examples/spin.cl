// Keeps each wave busy for a moment. It takes no arguments, to keep the examples short.
kernel void spin(void) {
  for (int round = 0; round < 64; ++round) __builtin_amdgcn_s_sleep(1);
}
