// A chip's caches, from a CU's to the L2. They are empty when a dispatch starts.
#pragma once

#include <cstdint>
#include <span>

#include "simulator/model/address_map.h"
#include "simulator/model/coalescer.h"
#include "simulator/model/l2.h"
#include "simulator/model/operation.h"

namespace aqlprof::sim::model {

class MemorySystem {
 public:
  MemorySystem(const Layout& layout, execute::Surroundings& surroundings)
      : layout_(layout), hardware_(layout.hardware()), addresses_(surroundings, layout.scratch_bytes()) {}

  // Serves a wave on one of the client's CUs, and adds to that CU's counts. Returns when it is complete.
  uint64_t serve(Client& client, uint32_t cu, const Operation& operation, std::span<const Request> requests,
                 uint64_t now, Counts& counts);

  void finish(uint64_t cycles);

  L2& l2(uint32_t xcc) { return l2s_.get(xcc, layout_); }
  const Sparse<L2>& l2s() const { return l2s_; }

 private:
  struct VectorCaches {
    explicit VectorCaches(const Layout& layout);

    Cache l1;
    Cache tlb;
    uint64_t last_fragment = UINT64_MAX;
  };

  static void count_translation(VectorCaches& caches, uint64_t address, Counts& counts);
  uint64_t load_scalars(Client& client, std::span<const Request> requests, uint64_t now, Counts& counts);
  uint64_t load(Client& client, VectorCaches& caches, bool bypass, std::span<const Request> requests,
                uint64_t now, Counts& counts);
  uint64_t read_beyond_l1(Client& client, uint64_t address, uint32_t bytes, bool bypass, uint64_t now,
                          Counts& counts);

  const Layout& layout_;
  const Hardware& hardware_;
  AddressMap addresses_;
  Sparse<VectorCaches> vector_caches_;
  Sparse<Cache> scalar_caches_;
  Sparse<Cache> gl1s_;
  Sparse<L2> l2s_;
};

}  // namespace aqlprof::sim::model
