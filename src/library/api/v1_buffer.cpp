#include "library/api/v1_buffer.h"

#include <algorithm>

#include "library/api/debug_trace.h"
#include "library/api/errors.h"
#include "library/pm4/aql.h"

namespace aqlprof::api::v1 {
namespace {

constexpr size_t kPartAlignment = 256;
constexpr size_t kSizeAlignment = 4096;
static_assert(sizeof(Directory) <= kPartAlignment);

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

size_t commands_offset(size_t scratch_bytes) {
  return kPartAlignment + round_up(scratch_bytes, kPartAlignment);
}

std::byte* bytes_of(const Profile& profile) { return static_cast<std::byte*>(profile.command_buffer.ptr); }

// Commands hold absolute addresses, so a copy of the buffer elsewhere must not pass for it.
uint64_t seal_of(const Profile& profile) {
  return 0x61716C70726F6621 ^ address_of(profile.command_buffer.ptr);
}

void check_alignment(const void* buffer, const char* name) {
  if (address_of(buffer) % sizeof(uint64_t) != 0) {
    throw std::invalid_argument(text("the ", name, " buffer must be aligned to 8 bytes"));
  }
}

// Returns the complaint, if the buffer is there and too small.
std::string raise_size(hsa_ven_amd_aqlprofile_descriptor_t& buffer, uint64_t needed, const char* name) {
  check_alignment(buffer.ptr, name);
  const uint32_t given = buffer.size;
  buffer.size = std::max<uint64_t>(given, needed);
  if (buffer.ptr == nullptr || given >= needed) return "";
  return text(": the ", name, " buffer has ", given, " bytes, and ", needed, " are needed");
}

}  // namespace

void* scratch_of(const Profile& profile) {
  return reinterpret_cast<void*>(address_of(profile.command_buffer.ptr) + kPartAlignment);
}

size_t command_bytes(size_t scratch_bytes, const pm4::Writer& commands) {
  return round_up(commands_offset(scratch_bytes) + commands.words().size_bytes(), kSizeAlignment);
}

bool claim_buffers(Profile& profile, const hw::Chip& chip, size_t command_bytes, uint64_t output_bytes) {
  const std::string complaints = raise_size(profile.command_buffer, command_bytes, "command") +
                                 raise_size(profile.output_buffer, output_bytes, "output");
  if (!complaints.empty()) throw std::invalid_argument(text(chip.name, complaints));
  if (profile.command_buffer.ptr == nullptr) return false;
  if (output_bytes != 0) required(profile.output_buffer.ptr, "the output buffer");
  return true;
}

void install(const Profile& profile, Directory directory, size_t scratch_bytes, const pm4::Writer& commands) {
  directory.seal = seal_of(profile);
  directory.commands_offset = commands_offset(scratch_bytes);
  store_directory(profile, directory);
  std::memset(scratch_of(profile), 0, scratch_bytes);
  std::memcpy(bytes_of(profile) + directory.commands_offset, commands.words().data(),
              commands.words().size_bytes());
}

Directory directory_of(const Profile& profile) {
  Directory directory{};
  if (profile.command_buffer.ptr != nullptr && profile.command_buffer.size >= sizeof directory) {
    std::memcpy(&directory, profile.command_buffer.ptr, sizeof directory);
  }
  if (directory.seal != seal_of(profile)) {
    throw std::runtime_error("the profile's command buffer has not been filled; call start with it first");
  }
  return directory;
}

void store_directory(const Profile& profile, const Directory& directory) {
  std::memcpy(profile.command_buffer.ptr, &directory, sizeof directory);
}

void fill_packet(Packet* packet, const Profile& profile, const hw::Chip& chip, pm4::Stream stream) {
  const uint64_t commands = address_of(profile.command_buffer.ptr) + directory_of(profile).commands_offset;
  pm4::fill_aql(required(packet, "the place for the packet"), chip, commands, stream);
}

void install_alone(Profile& profile, Packet* packet, pm4::Writer& out, const char* name,
                   hsa_status_t if_too_small) {
  const pm4::Stream stream = finish(out, name);
  const auto words = out.words(stream);
  const std::string complaint = raise_size(profile.command_buffer, words.size_bytes(), "command");
  if (!complaint.empty()) throw Failure(if_too_small, text(out.chip.name, complaint));
  profile.command_buffer.size = words.size_bytes();
  if (profile.command_buffer.ptr == nullptr) return;
  pm4::fill_aql(required(packet, "the place for the packet"), out.chip,
                address_of(profile.command_buffer.ptr), stream);
  std::memcpy(profile.command_buffer.ptr, words.data(), words.size_bytes());
}

}  // namespace aqlprof::api::v1
