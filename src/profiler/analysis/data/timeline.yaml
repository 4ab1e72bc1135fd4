# Where a process's wall time went. A figure with no formula is measured; docs/analysis-rules.md says how.

timeline_figures:
  wall_time: {title: Wall time, unit: ns}
  kernel_time: {title: GPU running kernels, unit: ns}
  copy_time: {title: GPU copying, unit: ns}
  idle_time: {title: GPU idle, unit: ns}
  wait_time: {title: Host waiting for the GPU, unit: ns}
  launch_time: {title: Host launching, unit: ns}
  copy_call_time: {title: Host in calls that copy, unit: ns}
  allocation_time: {title: Host allocating and freeing, unit: ns}
  dispatches: {title: Dispatches}
  tiny_dispatches: {title: Dispatches of under 10 us}
  launches: {title: Calls that launch}
  waited_launches: {title: Launches that were waited for alone}
  relaunch_time: {title: From those waits to the next launch, unit: ns}
  copy_bytes: {title: Copied, unit: bytes}
  pageable_bytes: {title: Copied from or to pageable memory, unit: bytes}
  pageable_time: {title: GPU copying pageable memory, unit: ns}
  allocations: {title: Allocations}
  reallocations: {title: Allocations that came next after a release}

timeline_findings:
  tiny_launches:
    title: Many tiny launches
    # At some 5 us each, launching them must come to a tenth of the kernels' time.
    when: tiny_dispatches >= 100 && 5000*tiny_dispatches >= kernel_time/10
    cost: 100*min(idle_time, launch_time*tiny_dispatches/dispatches)/wall_time
    seen: "{tiny_dispatches} of {dispatches} dispatches take under 10 us."
    why: A launch costs the host and the GPU some microseconds, however little the kernel does.
    try: Fuse neighbouring kernels, give each launch more of the data, or replay the sequence as a HIP graph.
  wait_after_launch:
    title: A wait after every launch
    when: waited_launches >= 10 && waited_launches >= launches/2
    cost: 100*min(relaunch_time, either(idle_time, relaunch_time))/wall_time
    seen: After {waited_launches} of {launches} launches, the thread waits for the GPU before it launches again.
    why: The queue runs empty each time, so the GPU stands idle while the host wakes and prepares the next launch.
    try: >-
      A stream keeps its kernels in order, so wait only where the host needs a result. Use hipMemcpyAsync between
      launches, and hipStreamWaitEvent between streams.
  pageable_copies:
    title: Copies of pageable memory
    when: pageable_bytes >= 1048576
    cost: 100*max(pageable_time, either(copy_call_time*pageable_bytes/copy_bytes, 0))/wall_time
    seen: "{pageable_bytes} of the {copy_bytes} copied came from or went to host memory that is not pinned."
    why: The runtime must first pin such memory or pass it through a buffer, and even hipMemcpyAsync then holds up the host.
    try: Allocate the host's buffers with hipHostMalloc, or pin them once with hipHostRegister.
  allocation_in_loop:
    title: Allocation in a loop
    when: reallocations >= 10
    cost: 100*allocation_time/wall_time
    seen: Memory is freed and then allocated again {reallocations} times. Allocating and freeing take {allocation_time}.
    why: An allocation may go to the driver, and hipFree waits for all the GPU's work.
    try: Allocate once before the loop and reuse the buffers, or take them from a pool with hipMallocAsync.
