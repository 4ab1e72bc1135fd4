#include "library/api/harness.h"

#include <bit>

#include "library/hw/message.h"
#include "library/pm4/disassemble.h"

namespace aqlprof::test {
namespace {

size_t packet_dwords(uint32_t header) { return header == 0xFFFF1000 ? 1 : (header >> 16 & 0x3FFF) + 2; }

void erase_between(std::string& line, const std::string& open, char close) {
  for (size_t at = 0; (at = line.find(open)) != std::string::npos;)
    line.erase(at, line.find(close, at) + 1 - at);
}

}  // namespace

std::string last_error() {
  const char* message = nullptr;
  EXPECT_EQ(hsa_ven_amd_aqlprofile_error_string(&message), kOk);
  return message;
}

aqlprofile_pmc_event_t event(uint32_t block, uint32_t instance, uint32_t id, uint32_t flags) {
  return std::bit_cast<aqlprofile_pmc_event_t>(std::array{instance, id, flags, block});
}

Gpu::Gpu(const std::string& target, const hw::Topology& topology) : xccs(topology.xccs) {
  const aqlprofile_agent_info_v2_t info{target.c_str(),
                                        topology.xccs,
                                        topology.engines,
                                        topology.compute_units,
                                        topology.arrays_per_engine,
                                        0xFFFF,
                                        0xFFF8,
                                        std::bit_cast<aqlprofile_cu_bitmap_t>(topology.active_cus)};
  EXPECT_EQ(aqlprofile_register_agent_info(&registered, &info, AQLPROFILE_AGENT_VERSION_V2), kOk);
  agent =
      add_fake_agent({target, xccs, topology.engines, topology.arrays_per_engine, topology.compute_units});
  if (const hw::Target* known = hw::find_target(target)) registers = hw::register_map(*known);
}

std::span<const uint32_t> commands_of(const Packet& packet) {
  const auto words = std::bit_cast<std::array<uint32_t, 16>>(packet);
  return {reinterpret_cast<const uint32_t*>(words[2] | uint64_t{words[3]} << 32), words[4] & 0xFFFFF};
}

Lines Gpu::lines(const Packet& packet) const {
  Lines lines;
  for (auto words = commands_of(packet); !words.empty(); words = words.subspan(packet_dwords(words[0]))) {
    std::string line = pm4::describe_packet(words, registers).substr(17);
    erase_between(line, " (", ')');
    erase_between(line, "[", '=');
    if (line.starts_with("flush")) line.erase(line.find(" at "));
    lines.push_back(line.starts_with(' ') ? "read" + line : line);
  }
  return lines;
}

void Gpu::run(const Packet& packet, const std::function<uint32_t(const RegisterRead&)>& value) const {
  const auto words = commands_of(packet);
  for (uint32_t xcc = 0; xcc < xccs; ++xcc) {
    std::optional<uint32_t> index;
    for (size_t at = 0; at < words.size();) {
      const uint32_t* body = &words[at + 1];
      const uint32_t opcode = words[at] >> 8 & 0xFF;
      at += packet_dwords(words[at]);
      if (opcode == 0x23) {
        index.reset();
        if ((body[0] >> (24 + xcc) & 1) == 0) at += body[0] & 0x3FFF;
      } else if (opcode == 0x79 && body[0] == 0x200) {
        index = body[1];
      } else if (opcode == 0x40 && (body[0] & 0xF) % 4 == 0) {
        *reinterpret_cast<uint32_t*>(body[3] | uint64_t{body[4]} << 32) =
            value({xcc, index, std::string(registers.at(body[1])->name)});
      }
    }
  }
}

Lines only(const Lines& lines, const std::string& part) {
  Lines kept = lines;
  std::erase_if(kept, [&](const std::string& line) { return line.find(part) == std::string::npos; });
  return kept;
}

hsa_status_t append_coordinate(int position, int /*id*/, int extent, int at, const char* name, void* text) {
  *static_cast<std::string*>(text) += aqlprof::text(position == 0 ? "" : " ", name, " ", at, "/", extent);
  return kOk;
}

Counters::Counters(const Gpu& gpu, const std::vector<aqlprofile_pmc_event_t>& events)
    : agent(gpu.registered),
      status(aqlprofile_pmc_create_packets(&handle, &packets, {agent, events.data(), uint32_t(events.size())},
                                           Arena::allocate, Arena::release, Arena::copy, &arena)) {}

std::vector<Sample> Counters::samples() const {
  std::vector<Sample> samples;
  const auto keep = [](aqlprofile_pmc_event_t event, uint64_t id, uint64_t value, void* list) {
    static_cast<std::vector<Sample>*>(list)->push_back({event, id, value});
    return kOk;
  };
  EXPECT_EQ(aqlprofile_pmc_iterate_data(handle, keep, &samples), kOk);
  return samples;
}

std::string Counters::coordinates(const Sample& sample) const {
  std::string text;
  EXPECT_EQ(aqlprofile_iterate_event_coord(agent, sample.event, sample.id, append_coordinate, &text), kOk);
  return text;
}

Streamed::Streamed(const Gpu& gpu, const std::vector<aqlprofile_pmc_event_t>& events,
                   std::vector<aqlprofile_spm_parameter_t> parameters, int calls_until_failure)
    : arena{.calls_until_failure = calls_until_failure},
      status(aqlprofile_spm_create_packets(
          &handle, &descriptor, &packets,
          {gpu.registered, gpu.agent, events.data(), events.size(), parameters.data(), parameters.size(), 0,
           Arena::allocate, Arena::release, Arena::copy, &arena},
          0)) {}

}  // namespace aqlprof::test
