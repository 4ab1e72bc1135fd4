// Structures of ROCR after 6.3, which the headers of our build may lack.
#pragma once

#include <hsa/hsa.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace aqlprof::tool {

using ErrorCallback = void (*)(hsa_status_t, hsa_queue_t*, void*);

// For hsa_amd_queue_create.
struct QueueDescriptor {
  static constexpr uint8_t kCompute = 0;

  uint16_t version = 1;
  uint16_t flags = 0;
  uint8_t engine = kCompute;
  std::array<uint8_t, 3> padding{};
  uint32_t bytes = 0;
  uint32_t priority = 1;
  ErrorCallback on_error = nullptr;
  void* error_data = nullptr;
  hsa_queue_t* queue = nullptr;
  const uint32_t* cu_mask = nullptr;
  uint32_t type = 0;
  uint32_t private_segment_size = UINT32_MAX;
  uint32_t cu_mask_bits = 0;
  std::array<uint32_t, 9> rest{};
};
static_assert(sizeof(QueueDescriptor) == 96 && offsetof(QueueDescriptor, type) == 48);

// For hsa_amd_memory_async_batch_copy. With `entries`, the fields that are marked point to lists of as many.
struct CopyOperation {
  enum Type : uint16_t { kLinear, kBroadcast, kSwap };  // the others are indirect

  uint16_t version = 1;
  uint16_t type = kLinear;
  uint16_t entries = 0;
  uint16_t traffic_class = 0;
  hsa_signal_t completion{};
  const void* source = nullptr;  // marked, but for a broadcast
  hsa_agent_t source_agent{};
  hsa_agent_t destination_agent{};    // marked
  const void* destination = nullptr;  // marked
  uint64_t bytes = 0;                 // marked, but for a broadcast
  std::array<uint64_t, 9> rest{};
};
static_assert(sizeof(CopyOperation) == 128);

}  // namespace aqlprof::tool
