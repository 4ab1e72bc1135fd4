// The one place where a dispatch becomes events. Counters and trace units learn of it in no other way.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "simulator/gpu/blocks.h"
#include "simulator/gpu/trace_unit.h"

namespace aqlprof::sim::gpu {

// What a dispatch has added to a counter.
struct Increment {
  std::optional<uint32_t> event;
  uint64_t amount = 0;
};

struct EngineProbe {
  Place engine;
  TraceSettings settings;
};

// Who would learn of a dispatch that started now.
struct Probes {
  bool counting = false;
  std::vector<EngineProbe> traces;

  bool any() const { return counting || !traces.empty(); }
};

// What one dispatch did.
class Activity {
 public:
  virtual ~Activity() = default;

  // What it adds to a counter of this event. Some events accumulate the counter `before` theirs.
  virtual uint64_t count(const Block& block, uint32_t event, const Place& place,
                         const Increment& before) const = 0;
  // How long it took, in cycles of the shader clock; 0 if that is not known.
  virtual uint64_t cycles() const { return 0; }
  // Its waves on an engine that is tracing; null if there were none. Called once for each.
  virtual std::unique_ptr<WaveSource> trace(const Place& engine) = 0;
};

}  // namespace aqlprof::sim::gpu
