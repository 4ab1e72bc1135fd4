# Traffic from the LDS out to memory. docs/analysis-rules.md explains the format.

levels:
  lds: {title: LDS, bytes: lds_traffic, peak: peak_lds}
  l1: {title: L1, bytes: l1_traffic, hit_rate: l1_hit_rate, peak: peak_l1}
  l2: {title: L2, bytes: l2_traffic, hit_rate: l2_hit_rate, peak: peak_l2}
  memory: {title: Memory, bytes: bytes_read+bytes_written, peak: peak_memory}

panels:
  memory:
    title: Memory
    figures: [bytes_read, bytes_written, requests_per_access, channel_imbalance, read_latency, write_latency,
              scalar_hit_rate, instruction_hit_rate]
  lds:
    title: LDS
    figures: [conflict_share, lds_wait_share]

figures:
  sized_reads:
    title: Reads from memory, by their sizes
    unit: bytes
    formula:
      - 32*TCC_EA0_RDREQ_32B+64*TCC_EA0_RDREQ_64B+128*TCC_EA0_RDREQ_128B
      - cdna3: 64*TCC_EA0_RDREQ-32*TCC_EA0_RDREQ_32B+64*TCC_BUBBLE
      - 64*(TCC_EA_RDREQ+TCC_EA1_RDREQ)-32*(TCC_EA_RDREQ_32B+TCC_EA1_RDREQ_32B)
      - 64*TCC_EA_RDREQ-32*TCC_EA_RDREQ_32B
      - 32*GL2C_EA_RDREQ_32B+64*GL2C_EA_RDREQ_64B+96*GL2C_EA_RDREQ_96B+128*GL2C_EA_RDREQ_128B
      - 32*GL2C_EA_RDREQ_32B+64*GL2C_EA_RDREQ_64B+128*GL2C_EA_RDREQ_128B+256*GL2C_EA_RDREQ_256B
  sized_writes:
    title: Writes to memory, by their sizes
    unit: bytes
    formula:
      - 32*(TCC_EA_WRREQ+TCC_EA_WRREQ_64B+TCC_EA1_WRREQ+TCC_EA1_WRREQ_64B)
      - 32*(TCC_EA_WRREQ+TCC_EA_WRREQ_64B)
      - 32*(GL2C_MC_WRREQ+GL2C_EA_WRREQ_64B)
      - 32*(GL2C_EA_WRREQ+GL2C_EA_WRREQ_64B)
  bytes_read:
    title: Read from memory
    unit: bytes
    formula: either(sized_reads, 1024*FETCH_SIZE, 1024*FetchSize)
  bytes_written:
    title: Written to memory
    unit: bytes
    formula: either(sized_writes, 1024*WRITE_SIZE, 1024*WriteSize)
  memory_rate:
    title: Memory traffic
    unit: GB/s
    formula: (bytes_read+bytes_written)/time
  memory_busy:
    title: Memory bandwidth
    unit: percent
    formula: 100*memory_rate/peak_memory
  read_latency:
    title: Latency of a read from memory
    unit: cycles
    formula: TCC_EA_RDREQ_LEVEL/TCC_EA_RDREQ
  write_latency:
    title: Latency of a write to memory
    unit: cycles
    formula: TCC_EA_WRREQ_LEVEL/TCC_EA_WRREQ

  l2_hits:
    title: L2 hits
    formula:
      - TCC_HIT
      - GL2C_HIT
  l2_misses:
    title: L2 misses
    formula:
      - TCC_MISS
      - GL2C_MISS
  l2_requests:
    title: L2 requests
    formula:
      - either(TCC_REQ, l2_hits+l2_misses)
      - l2_hits+l2_misses
  l2_traffic:
    title: L2 traffic
    unit: bytes
    formula: l2_requests*l2_request_bytes
  l2_hit_rate:
    title: L2 hit rate
    unit: percent
    formula: either(100*l2_hits/(l2_hits+l2_misses), L2CacheHit)
  l2_busy:
    title: L2 bandwidth
    unit: percent
    formula: 100*l2_traffic/time/peak_l2
  busiest_channel:
    title: Requests to the busiest L2 channel
    formula:
      - TCC_REQ_max
      - max(TCC_HIT_max, TCC_MISS_max, l2_requests/l2_channels)
      - max(GL2C_HIT_max, GL2C_MISS_max, l2_requests/l2_channels)
  channel_busy:
    title: The busiest L2 channel
    unit: percent
    formula: l2_busy*channel_imbalance
  channel_imbalance:
    title: Busiest L2 channel, against the mean
    unit: times
    formula: busiest_channel/(l2_requests/l2_channels)

  # Before RDNA4, the library cannot read the cache of every CU of an RDNA chip.
  l1_lookups:
    title: L1 look-ups
    formula:
      - TCP_TOTAL_CACHE_ACCESSES
      - rdna4: TCP_REQ
  l1_misses:
    title: Requests from the L1 to the L2
    formula:
      - TCP_TCC_READ_REQ+TCP_TCC_WRITE_REQ+TCP_TCC_ATOMIC_WITH_RET_REQ+TCP_TCC_ATOMIC_WITHOUT_RET_REQ
      - rdna4: TCP_REQ_MISS
  l1_traffic:
    title: L1 traffic
    unit: bytes
    formula: l1_lookups*l1_request_bytes
  l1_hit_rate:
    title: L1 hit rate
    unit: percent
    formula: 100*(1-l1_misses/l1_lookups)
  l1_busy:
    title: L1 bandwidth
    unit: percent
    formula: 100*l1_traffic/time/peak_l1
  requests_per_access:
    title: Cache requests for each memory instruction
    formula:
      - l1_lookups/TA_TOTAL_WAVEFRONTS
      - l2_requests/memory_instructions
  # Lanes that each take 16 adjacent bytes make one request for every four.
  contiguous_requests:
    title: Most requests that adjacent addresses need
    formula: wave_size/4
  scalar_hit_rate:
    title: Scalar cache hit rate
    unit: percent
    formula: 100*SQC_DCACHE_HITS/(SQC_DCACHE_HITS+SQC_DCACHE_MISSES)
  instruction_hit_rate:
    title: Instruction cache hit rate
    unit: percent
    formula: 100*SQC_ICACHE_HITS/(SQC_ICACHE_HITS+SQC_ICACHE_MISSES)

  conflict_cycles:
    title: LDS cycles lost to bank conflicts
    unit: cycles
    formula:
      - SQ_LDS_BANK_CONFLICT
      - SQC_LDS_BANK_CONFLICT
  # Vega does not count these, but an access takes at least two.
  lds_cycles:
    title: LDS cycles
    unit: cycles
    formula:
      - SQ_LDS_IDX_ACTIVE
      - SQC_LDS_IDX_ACTIVE
      - conflict_cycles+2*SQ_INSTS_LDS
  lds_traffic:
    title: LDS traffic
    unit: bytes
    formula: 128*(lds_cycles-conflict_cycles)
  lds_busy:
    title: LDS
    unit: percent
    formula: 100*lds_cycles/(cu_count*cycles)
  conflict_share:
    title: LDS time lost to bank conflicts
    unit: percent
    formula: 100*conflict_cycles/lds_cycles
  lds_wait_share:
    title: Waves' time waiting to issue to the LDS
    unit: percent
    formula: 100*SQ_WAIT_INST_LDS/SQ_WAVE_CYCLES
