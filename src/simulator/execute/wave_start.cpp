#include "simulator/execute/wave_start.h"

#include <cstring>

#include "simulator/execute/buffer.h"
#include "simulator/execute/numbers.h"

namespace aqlprof::sim::execute {

WaveStart::WaveStart(const Architecture& architecture, const Launch& launch, Surroundings& surroundings)
    : architecture_(architecture),
      kernel_(launch.kernel),
      entry_(launch.kernel_address + kernel_.entry_offset) {
  // From gfx90a on, the accumulators follow the other vector registers in one file.
  const bool one_file = architecture.cdna >= 2;
  vectors_ = (bit_field(kernel_.rsrc1, 0, 6) + 1) * (one_file || kernel_.wave_size() == 32 ? 8 : 4);
  const uint32_t plain = one_file ? std::min((bit_field(kernel_.rsrc3, 0, 6) + 1) * 4, vectors_) : vectors_;
  if (architecture.cdna != 0) accumulators_ = std::min(one_file ? vectors_ - plain : vectors_, 256U);
  vectors_ = std::min(plain, 256U);

  const auto wants = [&](uint32_t property) { return (kernel_.properties >> property & 1) != 0; };
  if (wants(0)) user_scalars_.assign(Buffer::kScratch.begin(), Buffer::kScratch.end());
  // The last is where flat scratch starts, which a kernel only passes on to the hardware.
  const uint64_t pairs[] = {launch.packet_address, launch.queue_address, launch.kernarg_address,
                            launch.dispatch_id, 0};
  for (uint32_t i = 0; i < std::size(pairs); ++i) {
    if (wants(1 + i))
      user_scalars_.insert(user_scalars_.end(),
                           {static_cast<uint32_t>(pairs[i]), static_cast<uint32_t>(pairs[i] >> 32)});
  }
  if (wants(6)) user_scalars_.push_back(launch.scratch_bytes);
  if (architecture.cdna >= 2 && (kernel_.kernarg_preload & 127) != 0) preload_arguments(launch, surroundings);
  user_scalars_.resize(bit_field(kernel_.rsrc2, 1, 5));
}

void WaveStart::preload_arguments(const Launch& launch, Surroundings& surroundings) {
  const uint64_t address = launch.kernarg_address + uint64_t{4} * (kernel_.kernarg_preload >> 7);
  const Region region = surroundings.region(address);
  const uint64_t offset = address - region.address;
  if (offset >= region.size)
    throw Violation{.problem = "the kernel's arguments are in no allocation", .address = address};
  const size_t first = user_scalars_.size();
  const size_t words = kernel_.kernarg_preload & 127;
  user_scalars_.resize(first + words);
  std::memcpy(&user_scalars_[first], region.bytes + offset, std::min(4 * words, region.size - offset));
  // What comes first is for firmware that cannot preload.
  entry_ += 256;
}

void WaveStart::start(Wave& wave, const Workgroup& workgroup) const {
  wave.state = Wave::State::kRunning;
  wave.pc = entry_;
  wave.scc = false;
  wave.clock = 0;
  wave.index_offsets = {};
  wave.strays.clear();
  wave.mode = bit_field(kernel_.rsrc1, 12, 8) | bit_field(kernel_.rsrc1, 21, 1) << 8 |
              bit_field(kernel_.rsrc1, 23, 1) << 9 | bit_field(kernel_.rsrc1, 26, 1) << 23;
  wave.scalars = {};
  std::ranges::copy(user_scalars_, wave.scalars.begin());
  wave.set_mask(isa::kExec,
                low_bits<uint64_t>(std::min(wave.size, workgroup.items() - wave.number * wave.size)));
  // What the last workgroup left here would make a run depend on the host's threads.
  for (const std::span rows : {vectors(wave), accumulators(wave)})
    std::memset(rows.data(), 0, rows.size_bytes());
  set_workgroup_ids(wave, workgroup);
  set_work_item_ids(wave, workgroup);
}

void WaveStart::set_workgroup_ids(Wave& wave, const Workgroup& workgroup) const {
  size_t next = user_scalars_.size();
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (bit_field(kernel_.rsrc2, 7 + axis, 1) != 0) wave.scalars[next++] = workgroup.id[axis];
  }
  if (bit_field(kernel_.rsrc2, 10, 1) != 0) {
    wave.scalars[next] =
        (wave.number == 0 ? 1U << 31 : 0) | wave.number << 20 | wave.number << 6 | workgroup.waves;
  }
  uint32_t* temporaries = &wave.scalars[isa::kFirstTtmp];
  if (architecture_.major >= 12) {
    temporaries[7] = pair_of(workgroup.id[1], workgroup.id[2]);
    temporaries[8] = wave.number << 25;
    temporaries[9] = workgroup.id[0];
  } else {
    std::ranges::copy(workgroup.id, temporaries + 8);
    temporaries[11] = wave.number;
  }
}

void WaveStart::set_work_item_ids(Wave& wave, const Workgroup& workgroup) const {
  const bool is_packed = architecture_.cdna >= 2 || architecture_.major >= 11;
  const uint32_t axes = std::min(bit_field(kernel_.rsrc2, 11, 2) + 1, 3U);
  Row* rows = &wave.row(isa::kFirstVector);
  Triple item = workgroup.item(wave.number, 0);
  for_active(wave.exec(), [&](uint32_t lane) {
    for (uint32_t axis = 0; axis < axes; ++axis)
      rows[is_packed ? 0 : axis][lane] |= item[axis] << (is_packed ? 10 * axis : 0);
    for (uint32_t axis = 0; axis < 3 && ++item[axis] == workgroup.size[axis]; ++axis) item[axis] = 0;
  });
}

}  // namespace aqlprof::sim::execute
