# What bounds a kernel, and what to do about it. docs/analysis-rules.md explains the format.

panels:
  peaks:
    title: Share of each peak
    figures: [memory_busy, l2_busy, channel_busy, l1_busy, lds_busy, vector_busy, matrix_busy, scalar_busy]

figures:
  memory_side:
    title: The busiest level of memory
    unit: percent
    formula:
      - max(memory_busy, either(channel_busy, l2_busy), l1_busy, lds_busy)
      - max(memory_busy, either(channel_busy, l2_busy), lds_busy)
  compute_side:
    title: The busiest kind of ALU
    unit: percent
    formula:
      - max(vector_busy, matrix_busy, scalar_busy)
      - max(vector_busy, scalar_busy)
  busiest_alu:
    title: The busiest kind of ALU that was counted
    unit: percent
    formula: either(compute_side, vector_busy)

# The first that holds is the answer. Where counters are missing, a condition neither holds nor fails.
bounds:
  memory_bandwidth:
    bound: memory
    when: memory_busy >= 75 || memory_busy >= max(50, memory_side, compute_side)
    because: It moves {memory_rate} to and from memory, {memory_busy} of the peak.
  lds_bandwidth:
    bound: memory
    when: lds_busy >= 75 || lds_busy >= max(50, memory_side, compute_side)
    because: The LDS is busy for {lds_busy} of the time.
  cache_bandwidth:
    bound: memory
    when: memory_side >= max(50, compute_side)
    because: Requests take {memory_side} of what the busiest cache can serve, and memory is at {memory_busy}.
  alus:
    bound: compute
    when: vector_busy >= 75 || compute_side >= max(50, memory_side)
    because: The busiest kind of ALU works for {busiest_alu} of the time.
  few_waves:
    bound: launch
    when: chip_fill < 75
    because: Its grid gives a wave to only {chip_fill} of the SIMDs.
  short:
    bound: launch
    when: time < 2000
    because: At {time}, it takes little longer than any launch does.
  # A kernel of a few microseconds spends much of them filling and draining the chip, and reaches no peak.
  mostly_memory:
    bound: memory
    when: memory_side >= max(25, 2*compute_side) && occupancy_limit >= 50
    because: >-
      It moves {memory_rate} to and from memory. The busiest level is at {memory_side} of its peak, and the ALUs
      at only {compute_side}.
  mostly_compute:
    bound: compute
    when: compute_side >= max(40, 2*memory_side)
    because: The ALUs work for {compute_side} of the time, and no level of memory is above {memory_side}.
  waiting:
    bound: latency
    when: max(memory_side, compute_side) < 50
    because: >-
      No level of memory is above {memory_side} of its peak, and no ALU above {compute_side}, so waves spend their
      time waiting.

findings:
  uncoalesced_access:
    title: Uncoalesced access
    when: requests_per_access >= 1.4*contiguous_requests
    cost: either(memory_side, 100)*(1-contiguous_requests/requests_per_access)
    seen: >-
      A memory instruction makes {requests_per_access} cache requests on average. Adjacent addresses need at most
      {contiguous_requests}.
    why: Each request takes a turn in the cache and may fetch a whole line, of which the lane uses a few bytes.
    try: >-
      Let neighbouring work-items touch neighbouring addresses: swap the indices, keep a structure of arrays, or
      pass the data through a tile in the LDS.
  bank_conflicts:
    title: LDS bank conflicts
    when: conflict_share >= 25 && either(lds_busy, 100) >= 2
    cost: lds_busy*conflict_share/100
    seen: "{conflict_share} of the LDS's time goes to bank conflicts."
    why: Lanes that touch different words of one bank are served one after another.
    try: Pad each row of a shared array by one element, or index it so that neighbouring lanes take neighbouring words.
  spills:
    title: Spills to scratch memory
    when: scratch_bytes > 0
    cost: 100*2*scratch_bytes*grid_size/peak_memory/time
    seen: Each work-item has {scratch_bytes} of scratch, beside {vgprs} VGPRs.
    why: Scratch holds spilled registers and arrays that are indexed at run time, and is as slow as any memory.
    try: >-
      Index local arrays with constants, keep fewer values alive, or give the compiler more registers with a
      smaller __launch_bounds__.
  divergence:
    title: Divergence
    when: active_lanes < 70
    cost: vector_busy*(1-active_lanes/100)
    seen: Only {active_lanes} of the lanes are active in the mean vector instruction.
    why: A wave runs every path that any of its lanes takes, and idle lanes cost as much as busy ones.
    try: >-
      Arrange the work so that the work-items of a wave branch alike, and make the workgroup a multiple of the
      wave's size.
  small_grid:
    title: Grid too small for the chip
    when: chip_fill < 100
    cost: 100-chip_fill
    seen: Its {workgroups} workgroups of {workgroup_size} give a wave to {chip_fill} of the SIMDs of {cu_count} CUs.
    why: The rest of the chip is idle, and a lone wave has no other to hide its waits.
    try: Give each work-item less to do, launch more and smaller workgroups, or batch several launches into one.
  register_step:
    title: Just past an occupancy step
    when: vgprs_over_step <= 8 && occupancy_at_step >= 1.2*occupancy_limit
    cost: either(wait_share, 50)*(1-occupancy_limit/occupancy_at_step)
    seen: >-
      With {vgprs_over_step} fewer vector registers, theoretical occupancy would rise from {occupancy_limit} to
      {occupancy_at_step}.
    why: More waves on each SIMD hide more of the time that each waits.
    try: >-
      Unroll less, recompute cheap values, or ask for the occupancy with amdgpu_waves_per_eu. Check that this
      brings no spills.
  hot_channel:
    title: One hot L2 channel
    when: channel_imbalance >= 3 && l2_requests >= 64*l2_channels && workgroups >= num_xcc
    cost: channel_busy-l2_busy
    seen: The busiest L2 channel gets {channel_imbalance} the mean number of requests.
    why: A channel serves one request in a cycle, so the others stand idle while it works through its queue.
    try: >-
      Pad rows whose length is a large power of two, and combine atomics within a workgroup before they go to one
      address.
  accidental_f64:
    title: F64 that may be accidental
    # Floats that meet a double constant are converted there and back. RDNA does not count conversions.
    when:
      - f64_share >= 2 && SQ_INSTS_VALU_CVT >= f64_instructions/4
      - rdna: f64_share >= 2 && f64_share < 50
    cost:
      - vector_busy*(f64_instructions/2+SQ_INSTS_VALU_CVT)/SQ_INSTS_VALU
      - rdna: vector_busy*31*f64_share/(100+31*f64_share)
    seen: "{f64_share} of the vector instructions are in F64, among others that are not."
    why: F64 runs at half the rate of F32 on Instinct, and at a thirty-second on Radeon.
    try: >-
      If floats would do, write constants as 0.5f, call sqrtf and its like, and compile with -Wdouble-promotion.

sets:
  overview:
    about: What bounds each kernel, its traffic and instruction mix, and every finding
    collects: [SQ_WAVES, bounds, findings, levels, occupancy, wait_share, instructions]
  memory:
    about: Traffic, hit rates and latency, from the L1 to memory
    collects: [cycles, levels, memory, memory_per_wave]
  compute:
    about: The instruction mix, the ALUs' time and the arithmetic
    collects: [SQ_WAVES, compute_side, instructions, arithmetic, occupancy, divergence, accidental_f64]
  lds:
    about: The LDS's traffic and bank conflicts
    collects: [lds, lds_busy, lds_traffic, lds_per_wave]
  roofline:
    about: Arithmetic and the traffic at each level
    collects: [rooflines, lds_traffic, l1_traffic, l2_traffic, bytes_read, bytes_written]
  full:
    about: All that `analyze` can use
    collects: [SQ_WAVES, bounds, findings, levels, rooflines, panels]
