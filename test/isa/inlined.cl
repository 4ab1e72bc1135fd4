static int square(int x) {
  return x * x;  // line 2
}

__attribute__((noinline)) int twice(int x) { return 2 * x; }

kernel void first(global int* data) {
  data[0] = square(data[1]);  // line 8
}

kernel void second(global int* data) {
  local int shared[25];
  shared[data[2]] = data[3];
  data[0] = twice(shared[data[1]]);
}
