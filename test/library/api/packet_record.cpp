// Prints what the library builds for a fixed set of requests on every target. The test compares that with
// packet_record.txt, so that no packet changes unseen.
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <iostream>
#include <numeric>
#include <set>

#include "aqlprofile-sdk/aql_profile_v2.h"
#include "library/hw/chip.h"
#include "library/hw/message.h"
#include "library/hw/streaming.h"
#include "library/pm4/disassemble.h"
#include "library/pm4/format.h"
#include "library/trace/settings.h"
#include "support/fake_hsa.h"

namespace aqlprof::test {
namespace {

using Packet = hsa_ext_amd_aql_pm4_packet_t;
using Events = std::vector<aqlprofile_pmc_event_t>;
using Parameters = std::vector<trace::Parameter>;

constexpr const char* kPreface = R"(# What the library builds on each target, as packet_record.cpp prints it.
# Targets that get the same packets share a section. A section that is marked + leaves out the packets that the last
# unmarked one has too. A digest covers every word and every sample, shown or not.
# After an intended change: cmake --build build --target renew_packet_record
)";

// Packets hold addresses, so the buffers lie at the same place in every run.
constexpr uintptr_t kMemory = 0x2345'0000'0000;
constexpr size_t kBufferSpacing = 16 << 20;
constexpr size_t kBuffers = 8;
constexpr uint32_t kTraceBytes = 8 << 20;

void* buffer(size_t number) { return reinterpret_cast<void*>(kMemory + number * kBufferSpacing); }

hsa_status_t allocate(void** memory, uint64_t /*bytes*/, aqlprofile_buffer_desc_flags_t /*flags*/,
                      void* given) {
  *memory = buffer((*static_cast<size_t*>(given))++);
  return HSA_STATUS_SUCCESS;
}
void release(void* /*memory*/, void* /*given*/) {}
hsa_status_t copy(void* to, const void* from, size_t bytes, void* /*given*/) {
  std::memcpy(to, from, bytes);
  return HSA_STATUS_SUCCESS;
}

aqlprofile_pmc_event_t event(uint32_t block, uint32_t instance, uint32_t id, uint32_t flags = 0) {
  return std::bit_cast<aqlprofile_pmc_event_t>(std::array{instance, id, flags, block});
}

struct Listing {
  std::vector<std::string> lines;
  uint32_t digest = 0x811C9DC5;  // FNV-1a, a word at a time

  void absorb(uint32_t word) { digest = (digest ^ word) * 0x01000193; }
  std::string summary() const { return lines.empty() ? "refused" : "digest " + hex(digest); }
};

// One target in one size, which does not follow its typical product.
class Subject {
 public:
  Subject(const hw::Target& target, const hw::Topology& size)
      : registers_(hw::register_map(target)),
        agent_(add_fake_agent(
            {target.name, size.xccs, size.engines, size.arrays_per_engine, size.compute_units})) {
    const aqlprofile_agent_info_v2_t info{target.name,
                                          size.xccs,
                                          size.engines,
                                          size.compute_units,
                                          size.arrays_per_engine,
                                          0xFFFF,
                                          0xFFF8,
                                          std::bit_cast<aqlprofile_cu_bitmap_t>(size.active_cus)};
    aqlprofile_register_agent_info(&registered_, &info, AQLPROFILE_AGENT_VERSION_V2);
  }

  // Returns 0 if there is no such block.
  uint32_t instances(std::string_view block) const {
    const std::string name(block);
    const aqlprofile_pmc_profile_t profile{registered_};
    hsa_ven_amd_aqlprofile_id_query_t query{name.c_str()};
    aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_ID, &query);
    return query.instance_count;
  }

  Listing counters(const Events& events) const {
    Listing listing;
    size_t given = 0;
    aqlprofile_handle_t handle;
    aqlprofile_pmc_aql_packets_t packets{};
    if (aqlprofile_pmc_create_packets(&handle, &packets,
                                      {registered_, events.data(), uint32_t(events.size())}, allocate,
                                      release, copy, &given) != HSA_STATUS_SUCCESS) {
      return listing;
    }
    add(listing, "start", packets.start_packet);
    add(listing, "read", packets.read_packet);
    add(listing, "stop", packets.stop_packet);
    constexpr size_t kMostSamples = 1 << 12;
    std::iota(static_cast<uint64_t*>(buffer(0)), static_cast<uint64_t*>(buffer(0)) + kMostSamples, 0);
    const auto absorb = [](aqlprofile_pmc_event_t counted, uint64_t id, uint64_t position, void* into) {
      for (const uint64_t part : {uint64_t{counted.block_index}, uint64_t{counted.event_id}, id, position}) {
        static_cast<Listing*>(into)->absorb(part);
      }
      return HSA_STATUS_SUCCESS;
    };
    aqlprofile_pmc_iterate_data(handle, absorb, &listing);
    aqlprofile_pmc_delete_packets(handle);
    return listing;
  }

  Listing trace(Parameters parameters) const {
    parameters.push_back({trace::kBufferSize, kTraceBytes});
    Listing listing;
    size_t given = 0;
    aqlprofile_handle_t handle;
    aqlprofile_att_control_aql_packets_t packets{};
    const aqlprofile_att_profile_t profile{
        agent_, reinterpret_cast<const aqlprofile_att_parameter_t*>(parameters.data()),
        uint32_t(parameters.size())};
    if (aqlprofile_att_create_packets(&handle, &packets, profile, allocate, release, copy, &given) !=
        HSA_STATUS_SUCCESS) {
      return listing;
    }
    add(listing, "start", packets.start_packet);
    add(listing, "stop", packets.stop_packet);
    Packet query{};
    std::array<Packet, 2> swaps{};
    std::array places{swaps.data(), &swaps[1]};
    uint64_t prefix = 0;
    uint64_t count = swaps.size();
    if (aqlprofile_att_get_buffer_packets(&prefix, &query, places.data(), &count, handle, 1, 0) ==
        HSA_STATUS_SUCCESS) {
      add(listing, "query", query);
      for (const Packet& swap : swaps) add(listing, "swap", swap);
    }
    aqlprofile_att_delete_packets(handle);
    return listing;
  }

  Listing stream(const Events& events) const {
    Listing listing;
    size_t given = 0;
    aqlprofile_handle_t handle;
    aqlprofile_spm_buffer_desc_t descriptor;
    aqlprofile_spm_aql_packets_t packets{};
    aqlprofile_spm_parameter_t size{AQLPROFILE_SPM_PARAMETER_TYPE_BUFFER_SIZE, kTraceBytes};
    if (aqlprofile_spm_create_packets(
            &handle, &descriptor, &packets,
            {registered_, agent_, events.data(), events.size(), &size, 1, 0, allocate, release, copy, &given},
            0) != HSA_STATUS_SUCCESS) {
      return listing;
    }
    add(listing, "start", packets.start_packet);
    add(listing, "stop", packets.stop_packet);
    for (const uint32_t word : std::span(static_cast<const uint32_t*>(descriptor.data), descriptor.size / 4))
      listing.absorb(word);
    aqlprofile_spm_delete_packets(handle);
    return listing;
  }

  Listing marker() const {
    Listing listing;
    size_t given = 0;
    aqlprofile_handle_t handle;
    Packet packet{};
    aqlprofile_att_codeobj_marker(&packet, &handle, {7, 0x1'0000'2000, 0x3000, agent_, 0, 1}, allocate,
                                  release, &given);
    add(listing, "marker", packet);
    aqlprofile_att_delete_packets(handle);
    return listing;
  }

  // Through the older API. With no events it is a trace.
  Listing older(const std::vector<hsa_ven_amd_aqlprofile_event_t>& events,
                const Parameters& parameters) const {
    hsa_ven_amd_aqlprofile_profile_t profile{
        agent_,
        events.empty() ? HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_TRACE : HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC,
        events.data(),
        uint32_t(events.size()),
        reinterpret_cast<const hsa_ven_amd_aqlprofile_parameter_t*>(parameters.data()),
        uint32_t(parameters.size()),
        {buffer(events.empty() ? 1 : 0), kTraceBytes},
        {buffer(2), kTraceBytes}};
    Listing listing;
    Packet packet{};
    if (hsa_ven_amd_aqlprofile_start(&profile, &packet) == HSA_STATUS_SUCCESS) add(listing, "start", packet);
    if (hsa_ven_amd_aqlprofile_read(&profile, &packet) == HSA_STATUS_SUCCESS) add(listing, "read", packet);
    if (hsa_ven_amd_aqlprofile_stop(&profile, &packet) == HSA_STATUS_SUCCESS) add(listing, "stop", packet);
    return listing;
  }

 private:
  void add(Listing& listing, const char* stream, const Packet& packet) const {
    const auto aql = std::bit_cast<std::array<uint32_t, 16>>(packet);
    std::span words(reinterpret_cast<const uint32_t*>(pm4::join(aql[2], aql[3])),
                    aql[4] & pm4::indirect_buffer::kMaxDwords);
    // Where the commands lie is no part of the record.
    for (const size_t fixed : {0, 1, 4, 5}) listing.absorb(aql[fixed]);
    for (const uint32_t word : words) listing.absorb(word);
    for (; !words.empty(); words = words.subspan(pm4::dwords_of(words[0]))) {
      std::string line = pm4::describe_packet(words, registers_);
      line.erase(0, line.find_first_not_of(' ', line.find(' ')));
      listing.lines.push_back(text(stream, " ", line));
    }
  }

  hw::RegisterMap registers_;
  hsa_agent_t agent_;
  aqlprofile_agent_handle_t registered_{};
};

class Record {
 public:
  void add(const hw::Target& target, const std::string& title, const Listing& listing) {
    shown_ = {};
    add_section(target, title, listing, listing.summary());
    shown_ = {listing.lines.begin(), listing.lines.end()};
  }
  void add_changes(const hw::Target& target, const std::string& title, const Listing& listing,
                   const std::string& note = "") {
    add_section(target, "+ " + title, listing, listing.summary() + note);
  }

  void print() const {
    std::cout << kPreface;
    for (const Section& section : sections_) {
      std::cout << "\n== " << section.title << ":" << section.targets << "\n" << section.body;
    }
  }

 private:
  struct Section {
    std::string title, body, targets;
  };

  void add_section(const hw::Target& target, const std::string& title, const Listing& listing,
                   std::string body) {
    body += "\n";
    for (const std::string& line : listing.lines) {
      if (!shown_.contains(line)) body += line + "\n";
    }
    auto same =
        std::ranges::find_if(sections_, [&](const Section& s) { return s.title == title && s.body == body; });
    if (same == sections_.end()) same = sections_.insert(same, {title, body});
    same->targets += text(" ", target.name);
  }

  std::vector<Section> sections_;
  std::set<std::string> shown_;
};

// Two of each part. One WGP is fused off.
hw::Topology two_of_each(const hw::Target& target) {
  if ((target.family.quirks & hw::kHasWgps) != 0) return {1, 2, 2, 14, {{{0xF, 0xC}, {0xF, 0xF}}}};
  return (target.family.quirks & hw::kManyXccs) != 0 ? hw::Topology{2, 4, 1, 60} : hw::Topology{1, 2, 1, 30};
}

void add_blocks(Record& record, const hw::Target& target, const Subject& whole) {
  const Subject least(target, {1, 1, 1, 2});
  record.add(target, "a GRBM event, on one engine", least.counters({event(hw::kGrbm, 0, 5)}));
  for (const hw::BlockSpec& block : target.family.blocks) {
    const uint32_t instances = whole.instances(block.name);
    Events all;
    for (uint32_t i = 0; i < instances * block.counters; ++i)
      all.push_back(event(block.id, i % instances, i % 61));
    record.add_changes(target, text("a ", block.name, " event"), least.counters({event(block.id, 0, 5)}),
                       text("; ", instances, " instances with ", block.counters,
                            " events each: ", whole.counters(all).summary()));
  }
}

void add_counters(Record& record, const hw::Target& target, const Subject& gpu) {
  const Events waves{event(hw::kSq, 0, 4)};
  record.add(target, "an SQ event", gpu.counters(waves));
  record.add_changes(target, "accumulating it", gpu.counters({event(hw::kSq, 0, 4, 2)}));
  record.add_changes(target, "the older API, concurrent",
                     gpu.older({{HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ, 0, 4}}, {{trace::kConcurrent, 1}}));
  record.add_changes(target, "two instances of TA",
                     gpu.counters({event(hw::kTa, 0, 15), event(hw::kTa, 1, 16)}));
}

void add_traces(Record& record, const hw::Target& target, const Subject& gpu) {
  using namespace trace;
  const Parameter engine{kEngineMask, 2};
  record.add(target, "a trace of engine 1", gpu.trace({engine}));
  record.add_changes(target, "CU 1, SIMD 2", gpu.trace({engine, {kTargetCu, 1}, {kSimdSelection, 2}}));
  record.add_changes(target, "occupancy mode", gpu.trace({engine, {kOccupancyOnly, 1}}));
  record.add_changes(target, "counters in the trace",
                     gpu.trace({engine, {kCounter, 0x30000004}, {kCounterPeriod, 2}}));
  record.add_changes(target, "two buffers", gpu.trace({engine, {kBufferCount, 2}}));
  record.add_changes(
      target, "the older API, raw masks",
      gpu.older({}, {engine, {kRawMask, 0xF0F01}, {kRawTokenMask, 0xBFFF}, {kRawTokenMask2, 3}}));
  record.add_changes(target, "a code object", gpu.marker());
}

void add_streams(Record& record, const hw::Target& target) {
  const Subject gpu(target, {1, 4, (target.family.quirks & hw::kHasWgps) != 0 ? 2U : 1U, 32});
  const Listing some = gpu.stream({event(hw::kSq, 0, 4), event(hw::kCpc, 0, 25), event(hw::kSpi, 0, 48)});
  Events all;
  if (const hw::StreamDesign* design = target.family.streaming) {
    for (const hw::StreamedBlock& block : design->blocks) all.push_back(event(block.id, 0, 5));
  }
  record.add(target, "a stream", some);
  if (!all.empty())
    record.add_changes(target, "every block that streams", {some.lines, gpu.stream(all).digest});
}

}  // namespace
}  // namespace aqlprof::test

int main() {
  using namespace aqlprof::test;
  if (mmap(buffer(0), kBuffers * kBufferSpacing, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
           0) != buffer(0)) {
    std::cerr << "the address that the record's buffers need is taken\n";
    return 1;
  }
  Record record;
  for (const aqlprof::hw::Target& target : aqlprof::hw::targets()) {
    const Subject gpu(target, two_of_each(target));
    add_blocks(record, target, gpu);
    add_counters(record, target, gpu);
    add_traces(record, target, gpu);
    add_streams(record, target);
  }
  record.print();
}
