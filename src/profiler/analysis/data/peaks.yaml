# What a GPU can do at best. docs/analysis-rules.md explains the format.

# Each product's boost clock in MHz and memory bandwidth in GB/s, as AMD rates them. An APU's depends on the
# memory that it is given: these are with the fastest that it takes.
products:
  RX Vega 56: [1471, 410]
  RX Vega 64: [1546, 484]
  RX Vega 11: [1250, 47]
  Pro Vega 20: [1283, 189]
  Vega 3: [1000, 38]
  Ryzen 7 5700G: [2000, 51]
  MI25: [1500, 484]
  MI50: [1725, 1024]
  MI60: [1800, 1024]
  Radeon VII: [1750, 1024]
  MI100: [1502, 1229]
  MI210: [1700, 1638]
  MI300X: [2100, 5325]
  MI300A: [2100, 5325]
  MI300A, early: [2100, 5325]
  MI300X, early: [2100, 5325]
  MI308X: [1420, 5325]
  MI325X: [2100, 6000]
  MI350X: [2200, 8000]
  MI355X: [2400, 8000]
  RX 5700 XT: [1905, 448]
  RX 5700: [1725, 448]
  Pro 5600M: [1030, 394]
  RX 5500 XT: [1845, 224]
  W5500: [1855, 224]
  BC-250: [2000, 448]
  RX 6900 XT: [2250, 512]
  RX 6950 XT: [2310, 576]
  RX 6800 XT: [2250, 512]
  RX 6800: [2105, 512]
  W6800: [2322, 512]
  V620: [2200, 512]
  RX 6700 XT: [2581, 384]
  RX 6750 XT: [2600, 432]
  RX 6700: [2450, 320]
  RX 6600 XT: [2589, 256]
  RX 6650 XT: [2635, 280]
  RX 6600: [2491, 224]
  W6600: [2580, 224]
  RX 6500 XT: [2815, 144]
  Steam Deck: [1600, 88]
  680M: [2200, 102]
  Ryzen 7000 graphics: [2200, 83]
  RX 7900 XTX: [2500, 960]
  RX 7900 XT: [2400, 800]
  RX 7900 GRE: [2245, 576]
  W7900: [2495, 864]
  W7800: [2525, 576]
  RX 7800 XT: [2430, 624]
  RX 7700 XT: [2544, 432]
  W7700: [2600, 576]
  RX 7600: [2655, 288]
  RX 7600 XT: [2755, 288]
  780M: [2700, 120]
  890M: [2900, 128]
  8060S: [2900, 256]
  860M: [3000, 128]
  840M: [2900, 128]
  RX 9060 XT: [3130, 320]
  RX 9070 XT: [2970, 640]
  RX 9070: [2520, 640]
  R9700: [2920, 640]

peaks:
  peak_clock:
    title: Clock
    unit: MHz
    formula: either(if(max_engine_clk_fcompute > 0, max_engine_clk_fcompute, 0/0), product_clock)
  peak_memory:
    title: Memory bandwidth
    unit: GB/s
    formula: either(reported_bandwidth, product_bandwidth)
  peak_l2:
    title: L2 bandwidth
    unit: GB/s
    formula: l2_request_bytes*l2_channels*peak_clock/1000
  peak_l1:
    title: L1 bandwidth
    unit: GB/s
    formula: l1_request_bytes*cu_rate
  peak_lds:
    title: LDS bandwidth
    unit: GB/s
    formula: 128*cu_rate
  peak_vector:
    title: Vector operations
    unit: Gop/s
    formula: 64*cu_rate
  # The 16- and 32-bit rates need packed instructions.
  peak_f16:
    title: Vector F16
    unit: GFLOP/s
    formula: {cdna2 cdna3 cdna4: 256*cu_rate}
  peak_f32:
    title: Vector F32
    unit: GFLOP/s
    formula: {cdna2 cdna3 cdna4: 256*cu_rate}
  peak_f64:
    title: Vector F64
    unit: GFLOP/s
    formula: {cdna2 cdna3 cdna4: 128*cu_rate}
  peak_matrix_8:
    title: Matrix I8 and F8
    unit: GFLOP/s
    formula: {cdna2: 1024*cu_rate, cdna3: 4096*cu_rate, cdna4: 8192*cu_rate}
  peak_matrix_16:
    title: Matrix F16 and BF16
    unit: GFLOP/s
    formula: {cdna2: 1024*cu_rate, cdna3: 2048*cu_rate, cdna4: 4096*cu_rate}
  peak_matrix_32:
    title: Matrix F32
    unit: GFLOP/s
    formula: {cdna2 cdna3 cdna4: 256*cu_rate}
  peak_matrix_64:
    title: Matrix F64
    unit: GFLOP/s
    formula: {cdna2 cdna3: 256*cu_rate, cdna4: 128*cu_rate}

figures:
  cu_rate:
    title: Cycles of all CUs in a nanosecond
    formula: cu_count*peak_clock/1000
  l1_request_bytes:
    title: Most data in an L1 look-up
    unit: bytes
    formula: [{cdna3 cdna4 rdna: 128}, 64]
  l2_request_bytes:
    title: Most data in an L2 request
    unit: bytes
    formula: [{gcn5 cdna1: 64}, 128]
