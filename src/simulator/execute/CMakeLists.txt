aqlprof_add_part(sim_execute
  architecture.cpp code.cpp executor.cpp grid_run.cpp interpreter.cpp operation.cpp wave_start.cpp workers.cpp
  instruction_set.cpp traits.cpp waits.cpp
  lane_shift.cpp lanes.cpp scalar_operands.cpp vector_alu.cpp vector_operands.cpp
  control.cpp scalar_alu.cpp
  vector_compare.cpp vector_convert.cpp vector_division.cpp vector_integer.cpp vector_moves.cpp vector_real.cpp
  dot_products.cpp matrix.cpp matrix_layout.cpp narrow_convert.cpp packed_numbers.cpp transposed_loads.cpp
  atomics.cpp buffer_memory.cpp flat_memory.cpp lds.cpp memory.cpp scalar_memory.cpp stray_loads.cpp transfer.cpp
  USES aqlprof_isa Threads::Threads)
# Unoptimised, it is too slow even for tests. A product that the kernel rounds must not be fused with a sum.
target_compile_options(aqlprof_sim_execute PRIVATE
  -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno -fno-trapping-math)
