#include "simulator/model/events.h"

namespace aqlprof::sim::model {

const Event* find_event(const gpu::Target& target, std::string_view block, uint32_t id) {
  const bool gfx9 = target.generation == gpu::Generation::kGfx9;
  const int column = static_cast<int>(target.design) - (gfx9 ? 0 : static_cast<int>(gpu::Design::kRdna1));
  for (const Event& event : gfx9 ? gfx9_events() : rdna_events()) {
    if (event.ids[column] == int64_t{id} && event.block() == block) return &event;
  }
  return nullptr;
}

}  // namespace aqlprof::sim::model
