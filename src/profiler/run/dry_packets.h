// Has the library build packets for a GPU that need not be present, through its C API. No GPU runs them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profiler/metrics/counter_blocks.h"
#include "profiler/records/job.h"

namespace aqlprof::run {

// The ABI's numbers for the parameters of a thread trace.
enum TraceParameterName : uint32_t {
  kTargetCu = 0,
  kEngineMask = 5,
  kSimdSelection = 8,
  kBufferSize = 10,
  kBufferSizeHigh = 11,
  kBufferCount = 13,
  kCounterCuMask = 240,
  kCounterPeriod = 241,
  kTracedCounter = 242,
};

// Buffers have made-up addresses that are easy to read.
struct DryPackets {
  struct Buffer {
    uint64_t address = 0;
    uint64_t bytes = 0;
  };
  struct Stream {
    std::string name;
    std::vector<uint32_t> words;
  };

  Buffer results;  // samples, or a trace's status records
  std::vector<Buffer> trace_buffers;
  std::vector<Stream> streams;  // in the order of use
};

// These throw std::runtime_error, with the library's reason, if it refuses the request.
DryPackets counter_packets(const metrics::Topology& gpu, std::span<const metrics::Event> events);
DryPackets trace_packets(const metrics::Topology& gpu, std::span<const records::TraceParameter> parameters);

}  // namespace aqlprof::run
