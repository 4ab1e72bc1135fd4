// Watches one workgroup. What needs no other workgroup is worked out as it runs, and the rest as it retires.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "simulator/model/access_counts.h"
#include "simulator/model/processors.h"
#include "simulator/model/wave_path.h"

namespace aqlprof::sim::model {

// What logs are played against.
struct Stage {
  Stage(const Layout& layout, execute::Surroundings& surroundings) : memory(layout, surroundings) {}

  MemorySystem memory;
  std::vector<WaveQueues> queues;  // by wave
};

// What the workgroups of a dispatch share. Only the one that retires may change it.
struct SharedUnits {
  const Layout& layout;
  execute::Surroundings& surroundings;
  Stage stage{layout, surroundings};
  Processors processors{layout};
  std::vector<EngineTrace> traces{};
};

class WorkgroupModel final : public execute::WorkgroupObserver {
 public:
  WorkgroupModel(SharedUnits& shared, const execute::Workgroup& workgroup);

  void step(const execute::Step& step) override;
  void retire() override;

 private:
  struct Wave {
    Wave(const Layout& layout, uint32_t cu, uint64_t scratch, bool traced);

    uint32_t cu;
    IssueClock clock;
    AccessCounter accesses;
    WaveLog log;
    std::unique_ptr<WavePath> path;
    uint64_t fetched = 0;  // the line of instructions that it has reached
  };

  void count_fetches(const execute::Step& step, Wave& wave, Counts& counts);
  void log(const execute::Step& step, uint64_t issue, Wave& wave, Counts& counts);
  void play(Stage& stage, Client& client);
  bool pass_barrier();
  [[gnu::noinline]] void play_alone();
  void count_time(const Client& client, uint64_t delay);
  void trace(const Client& client, uint64_t delay);

  SharedUnits& shared_;
  const Hardware& hardware_;
  const Placement placement_;
  const uint32_t wave_size_;
  EngineTrace* trace_ = nullptr;
  std::vector<Wave> waves_;
  std::vector<Stay> stays_;
  std::vector<Counts> counts_;              // by CU
  std::vector<uint32_t> instruction_tags_;  // empty while all code would fit the cache
  size_t unplayed_ = 0;
  std::unique_ptr<Stage> own_stage_;
};

}  // namespace aqlprof::sim::model
