// The counts that follow from a memory instruction's addresses, before any cache is asked.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/model/coalescer.h"
#include "simulator/model/operation.h"
#include "simulator/model/stats.h"

namespace aqlprof::sim::model {

// Serves one wave.
class AccessCounter {
 public:
  // `scratch` is the address at which hardware would keep the wave's scratch memory.
  AccessCounter(const Hardware& hardware, uint32_t wave_size, uint64_t scratch)
      : hardware_(hardware), wave_size_(wave_size), scratch_(scratch) {}

  // Fills the operation in, and appends what it asks of the caches.
  void count(const execute::Step& step, Operation& operation, std::vector<Request>& requests,
             Counts& counts) const;

 private:
  uint32_t count_lds(const execute::Access& access, const execute::Traits& traits, Counts& counts) const;
  Coalescing coalesce_scratch(const execute::Access& access, std::vector<Request>& requests) const;
  void count_vector(const execute::Step& step, Operation& operation, std::vector<Request>& requests,
                    Counts& counts) const;

  const Hardware& hardware_;
  uint32_t wave_size_;
  uint64_t scratch_;
};

}  // namespace aqlprof::sim::model
