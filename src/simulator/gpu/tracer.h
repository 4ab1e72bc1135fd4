// The trace units of a chip, behind each generation's SQ_THREAD_TRACE registers.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "simulator/gpu/activity.h"
#include "simulator/gpu/bus.h"

namespace aqlprof::sim::gpu {

class Tracer {
 public:
  Tracer(const Floorplan& plan, Bus& bus, Host& host);
  Tracer(const Tracer&) = delete;

  // The units that would see a wave that started now.
  std::vector<EngineProbe> probes();
  void run_waves(Activity& activity);
  void finish(uint32_t xcc);

  bool stalled() const;
  // Makes the stalled units drop their tokens, so that the waves can go on.
  void overflow();

 private:
  bool sees_waves(const TraceUnit& unit) const;
  // Names lack the prefix SQ_THREAD_TRACE_. These do nothing if the chip has no such register.
  void on_write(const std::string& name, std::function<void(TraceUnit&, Word)> write);
  void on_read(const std::string& name, std::function<void(TraceUnit&, Word&)> read);

  void attach_gfx9_settings();
  void attach_gfx9_status();
  void attach_rdna_buffer(uint32_t buffer);
  void attach_rdna_settings();
  void attach_rdna_status();

  const Floorplan& plan_;
  Bus& bus_;
  std::deque<TraceUnit> units_;
  std::vector<bool> compute_enabled_;  // by XCC
};

}  // namespace aqlprof::sim::gpu
