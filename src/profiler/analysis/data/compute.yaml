# Instructions and arithmetic. docs/analysis-rules.md explains the format.

# A kernel gets the first of these in which it does any work.
rooflines:
  floating_point:
    unit: FLOP
    work: flops
    peak: flops/flop_time
    ceilings: [peak_f32, peak_f64, peak_matrix_32, peak_matrix_16]
  vector_operations:
    unit: op
    work: vector_operations
    peak: peak_vector
    ceilings: [peak_vector]

panels:
  instructions:
    title: Instructions in the mean wave
    figures: [vector_per_wave, matrix_per_wave, scalar_per_wave, memory_per_wave, scalar_memory_per_wave,
              lds_per_wave, branches_per_wave, active_lanes]
  arithmetic:
    title: Arithmetic
    figures: [flop_rate, flops_f16, flops_f32, flops_f64, matrix_8, matrix_16, matrix_32, matrix_64,
              integer_operations]

figures:
  memory_instructions:
    title: Vector-memory instructions
    formula:
      - either(SQ_INSTS_VMEM, SQ_INSTS_VMEM_RD+SQ_INSTS_VMEM_WR)
      - SQ_INSTS_FLAT+SQ_INSTS_TEX_LOAD+SQ_INSTS_TEX_STORE
  vector_per_wave:
    title: Vector ALU
    formula: either(SQ_INSTS_VALU/waves, VALUInsts)
  matrix_per_wave:
    title: Matrix
    formula: SQ_INSTS_MFMA/waves
  scalar_per_wave:
    title: Scalar ALU
    formula: either(SQ_INSTS_SALU/waves, SALUInsts)
  memory_per_wave:
    title: Vector memory
    formula: memory_instructions/waves
  scalar_memory_per_wave:
    title: Scalar memory
    formula: SQ_INSTS_SMEM/waves
  lds_per_wave:
    title: LDS
    formula: SQ_INSTS_LDS/waves
  branches_per_wave:
    title: Branches
    formula: SQ_INSTS_BRANCH/waves
  active_lanes:
    title: Active lanes in vector instructions
    unit: percent
    formula: either(100*SQ_THREAD_CYCLES_VALU/SQ_ACTIVE_INST_VALU/wave_size, VALUUtilization)

  vector_operations:
    title: Vector operations, with every lane as active
    unit: op
    formula: SQ_INSTS_VALU*wave_size
  # On RDNA this is a floor: F64 and transcendental instructions take longer than the others.
  vector_busy:
    title: Vector ALUs
    unit: percent
    formula:
      - either(100*SQ_ACTIVE_INST_VALU/(cu_count*cycles), VALUBusy)
      - 100*max(vector_operations/32, SQ_INST_CYCLES_VALU)/(simd_count*cycles)
      - 100*vector_operations/32/(simd_count*cycles)
  matrix_busy:
    title: Matrix units
    unit: percent
    formula: 100*SQ_VALU_MFMA_BUSY_CYCLES/(simd_count*cycles)
  scalar_busy:
    title: Scalar ALUs
    unit: percent
    formula:
      - gfx9: 100*(SQ_INSTS_SALU+SQ_INSTS_SMEM)/(cu_count*cycles)
      - 100*(SQ_INSTS_SALU+SQ_INSTS_SMEM)/(simd_count*cycles)

  # Like rocprof-compute, these take every lane as active.
  flops_f16:
    title: Vector F16
    unit: FLOP
    formula: 64*(SQ_INSTS_VALU_ADD_F16+SQ_INSTS_VALU_MUL_F16+SQ_INSTS_VALU_TRANS_F16+2*SQ_INSTS_VALU_FMA_F16)
  flops_f32:
    title: Vector F32
    unit: FLOP
    formula: 64*(SQ_INSTS_VALU_ADD_F32+SQ_INSTS_VALU_MUL_F32+SQ_INSTS_VALU_TRANS_F32+2*SQ_INSTS_VALU_FMA_F32)
  flops_f64:
    title: Vector F64
    unit: FLOP
    formula: 64*(SQ_INSTS_VALU_ADD_F64+SQ_INSTS_VALU_MUL_F64+SQ_INSTS_VALU_TRANS_F64+2*SQ_INSTS_VALU_FMA_F64)
  matrix_8:
    title: Matrix I8 and F8
    unit: FLOP
    formula:
      - 512*(SQ_INSTS_VALU_MFMA_MOPS_I8+SQ_INSTS_VALU_MFMA_MOPS_F8)
      - 512*SQ_INSTS_VALU_MFMA_MOPS_I8
  matrix_16:
    title: Matrix F16 and BF16
    unit: FLOP
    formula: 512*(SQ_INSTS_VALU_MFMA_MOPS_F16+SQ_INSTS_VALU_MFMA_MOPS_BF16)
  matrix_32:
    title: Matrix F32
    unit: FLOP
    formula: 512*SQ_INSTS_VALU_MFMA_MOPS_F32
  matrix_64:
    title: Matrix F64
    unit: FLOP
    formula: 512*SQ_INSTS_VALU_MFMA_MOPS_F64
  matrix_narrow:
    title: Matrix F6 and F4
    unit: FLOP
    formula:
      - 512*SQ_INSTS_VALU_MFMA_MOPS_F6F4
      - 0
  flops:
    title: Floating-point operations
    unit: FLOP
    formula: flops_f16+flops_f32+flops_f64+matrix_8+matrix_16+matrix_32+matrix_64+matrix_narrow
  flop_rate:
    title: Rate
    unit: GFLOP/s
    formula: flops/time
  flop_time:
    title: Least time for the arithmetic
    unit: ns
    formula: flops_f16/peak_f16+flops_f32/peak_f32+flops_f64/peak_f64+
      matrix_8/peak_matrix_8+matrix_16/peak_matrix_16+matrix_32/peak_matrix_32+matrix_64/peak_matrix_64+
      matrix_narrow/(2*peak_matrix_8)
  integer_operations:
    title: Vector integer
    unit: op
    formula: 64*(SQ_INSTS_VALU_INT32+SQ_INSTS_VALU_INT64)
  f64_instructions:
    title: Vector instructions in F64
    formula:
      - SQ_INSTS_VALU_ADD_F64+SQ_INSTS_VALU_MUL_F64+SQ_INSTS_VALU_TRANS_F64+SQ_INSTS_VALU_FMA_F64
      - SQ_INSTS_VALU_DP
  f64_share:
    title: Share of the vector instructions in F64
    unit: percent
    formula: 100*f64_instructions/SQ_INSTS_VALU
