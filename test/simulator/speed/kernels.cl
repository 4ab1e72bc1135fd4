// Every kernel takes two inputs and an output, in workgroups of 256.
#ifdef __AMDGCN__
typedef unsigned uint;
#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()
#define get_group_id(axis) __builtin_amdgcn_workgroup_id_x()
#define get_global_id(axis) (get_group_id(0) * 256 + get_local_id(0))
#define barrier(memory)                                 \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
  __builtin_amdgcn_s_barrier();                          \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")
#define atomic_inc(counter) __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED)
#define native_rsqrt __builtin_amdgcn_rsqf
#endif

#define N 256

kernel void matmul(global const float* a, global const float* b, global float* c) {
  const uint row = get_group_id(0), column = get_local_id(0);
  float sum = 0;
  for (uint k = 0; k < N; ++k) sum += a[row * N + k] * b[k * N + column];
  c[row * N + column] = sum;
}

kernel void tiled_matmul(global const float* a, global const float* b, global float* c) {
  local float a_tile[16][16], b_tile[16][16];
  const uint x = get_local_id(0) % 16, y = get_local_id(0) / 16;
  const uint column = get_group_id(0) % 16 * 16 + x, row = get_group_id(0) / 16 * 16 + y;
  float sum = 0;
  for (uint tile = 0; tile < N; tile += 16) {
    a_tile[y][x] = a[row * N + tile + x];
    b_tile[y][x] = b[(tile + y) * N + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 16; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * N + column] = sum;
}

kernel void saxpy(global const float* x, global const float* y, global float* out) {
  const uint i = get_global_id(0);
  out[i] = 2 * x[i] + y[i];
}

kernel void reduction(global const float* x, global const float* y, global float* out) {
  local float part[256];
  const uint i = get_local_id(0);
  part[i] = x[get_global_id(0)] * y[get_global_id(0)];
  for (uint step = 128; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step) part[i] += part[i + step];
  }
  if (i == 0) out[get_group_id(0)] = part[0];
}

kernel void mandelbrot(global const float* unused, global const float* unused_too, global uint* out) {
  const float a = get_local_id(0) / 100.0f - 2, b = get_group_id(0) / 100.0f - 1.25f;
  uint steps = 0;
  for (float x = 0, y = 0; steps < 256 && x * x + y * y < 4; ++steps) {
    const float next = x * x - y * y + a;
    y = 2 * x * y + b;
    x = next;
  }
  out[get_global_id(0)] = steps;
}

kernel void attraction(global const float* x, global const float* y, global float* out) {
  const uint i = get_global_id(0);
  float force = 0;
  for (uint j = 0; j < 256; ++j) {
    const float dx = x[j] - x[i], dy = y[j] - y[i];
    const float nearness = native_rsqrt(dx * dx + dy * dy + 1);
    force += dx * nearness * nearness * nearness;
  }
  out[i] = force;
}

kernel void histogram(global const uint* values, global const float* unused, global uint* counts) {
  atomic_inc(&counts[(values[get_global_id(0)] * 2654435761u + get_global_id(0)) % 1021]);
}

// Its buffers do not grow with its grid.
kernel void sweep(global const float* x, global const float* y, global float* out) {
  const uint i = get_global_id(0) % (1 << 20);
  if (x[i] + y[i] < 0) out[i] = 0;
}
