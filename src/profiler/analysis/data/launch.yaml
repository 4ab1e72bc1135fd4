# The launch, its time and its waves. docs/analysis-rules.md explains the format.

panels:
  launch:
    title: Launch
    figures: [time, grid_size, workgroup_size, workgroups, vgprs, agprs, sgprs, lds_bytes, scratch_bytes]
  waves_in_flight:
    title: Occupancy
    figures: [occupancy_limit, occupancy, chip_fill, wait_share, issue_wait_share]

figures:
  grid_size:
    title: Grid
    unit: work-items
  workgroup_size:
    title: Workgroup
    unit: work-items
  workgroups:
    title: Workgroups
  vgprs:
    title: VGPRs
  agprs:
    title: AGPRs
  sgprs:
    title: SGPRs
  lds_bytes:
    title: LDS for each workgroup
    unit: bytes
  scratch_bytes:
    title: Scratch for each work-item
    unit: bytes
  occupancy_limit:
    title: Theoretical occupancy
    unit: percent
  vgprs_over_step:
    title: VGPRs over the next occupancy step
  occupancy_at_step:
    title: Theoretical occupancy at that step
    unit: percent
  cu_count:
    title: CUs

  # Without timestamps, the time for which the engines had waves stands in.
  time:
    title: Time
    unit: ns
    formula:
      - gfx9: either(duration, 1000*SQ_BUSY_CYCLES/num_shader_banks/peak_clock)
      - duration
  # The GPU counts as active while it starts and reads the counters, which for a short kernel is most of the time.
  cycles:
    title: Cycles
    formula: either(min(GRBM_GUI_ACTIVE/num_xcc, time*peak_clock/1000), time*peak_clock/1000)
  waves:
    title: Waves
    formula: workgroups*ceil(workgroup_size/wave_size)
  chip_fill:
    title: Share of the SIMDs that get a wave
    unit: percent
    formula: 100*min(1, workgroups*cus_per_workgroup/cu_count, waves/simd_count)
  wave_cycles:
    title: Lifetime of all waves
    unit: cycles
    formula:
      - gfx9: 4*SQ_WAVE_CYCLES
      - SQ_WAVE_CYCLES
  occupancy:
    title: Achieved occupancy
    unit: percent
    formula: 100*wave_cycles/(cycles*simd_count*max_waves_per_simd)
  wait_share:
    title: Waves' time waiting for results
    unit: percent
    formula: 100*SQ_WAIT_ANY/SQ_WAVE_CYCLES
  issue_wait_share:
    title: Waves' time waiting to issue
    unit: percent
    formula: 100*SQ_WAIT_INST_ANY/SQ_WAVE_CYCLES
