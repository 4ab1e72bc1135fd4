// The command buffer of a hsa_ven_amd_aqlprofile_* profile. No call releases a profile, so whatever later
// calls need is kept in the buffer itself: a directory, then data that the GPU writes, then the streams.
#pragma once

#include <array>
#include <cstdint>

#include "library/api/abi.h"
#include "library/pm4/writer.h"

namespace aqlprof::api::v1 {

using Profile = hsa_ven_amd_aqlprofile_profile_t;

enum class Kind : uint32_t { kCounters, kTrace, kStream };

struct Directory {
  uint64_t seal;
  Kind kind;
  pm4::Stream start, stop;
  // Concurrent counting has a read for before the kernel and one for after it.
  std::array<pm4::Stream, 2> reads;
  uint32_t read_count, next_read;
  // Of a trace. Profilers free their parameters before they collect it.
  uint32_t has_engine_mask, engine_mask, trace_bytes;
  uint32_t stream_interval;
  uint32_t commands_offset;
};

// Where the GPU's data lies in the profile's buffer.
void* scratch_of(const Profile& profile);

// Raises the sizes in the profile to these. Returns false if there is no buffer, so that the call was for the
// sizes alone, and throws if a buffer is too small.
bool claim_buffers(Profile& profile, const hw::Chip& chip, size_t command_bytes, uint64_t output_bytes);

size_t command_bytes(size_t scratch_bytes, const pm4::Writer& commands);
// Clears the scratch area, and stores the directory and the commands.
void install(const Profile& profile, Directory directory, size_t scratch_bytes, const pm4::Writer& commands);

// Throws if start has not filled the buffer.
Directory directory_of(const Profile& profile);
void store_directory(const Profile& profile, const Directory& directory);

void fill_packet(Packet* packet, const Profile& profile, const hw::Chip& chip, pm4::Stream stream);

// For a buffer that holds one stream and nothing else. With no buffer, it stores the size.
void install_alone(Profile& profile, Packet* packet, pm4::Writer& out, const char* name,
                   hsa_status_t if_too_small);

}  // namespace aqlprof::api::v1
