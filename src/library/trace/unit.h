// Trace units come in two designs. All that differs between them is behind this interface.
#pragma once

#include "library/pm4/writer.h"
#include "library/trace/plan.h"
#include "library/trace/results.h"

namespace aqlprof::trace {

// An engine as the stop packet found it.
struct Stopped {
  uint64_t lines;  // the write pointer
  bool full, lost_data, memory_error;
  bool in_next_buffer;  // it went on there when it filled one after the last swap
};

struct UnitTraits {
  bool samples_counters;
  bool programs_every_engine;  // those that are not traced too
  uint32_t register_sets;      // for buffers; swaps take them in turn
  uint32_t spare_lines;        // that a full buffer's write pointer stops short of its end
};

class Unit : public UnitTraits {
 public:
  virtual void start(pm4::Writer& out, const Plan& plan, const Buffers& buffers) const = 0;
  virtual void stop(pm4::Writer& out, const Plan& plan, const Buffers& buffers) const = 0;
  virtual Stopped stopped(const Plan& plan, const StatusRecord& record, uint64_t swaps) const = 0;

  // These two address the selected engine.
  virtual void query(pm4::Writer& out, const Plan& plan, uint64_t record) const = 0;
  virtual void rearm(pm4::Writer& out, const Plan& plan, uint32_t set, uint64_t address) const = 0;
  virtual Poll polled(const Plan& plan, const StatusRecord& record) const = 0;

 protected:
  constexpr explicit Unit(UnitTraits traits) : UnitTraits(traits) {}
  ~Unit() = default;
};

extern const Unit& kModeUnit;  // gfx9: driven by SQ_THREAD_TRACE_MODE
extern const Unit& kCtrlUnit;  // gfx10 and later: driven by SQ_THREAD_TRACE_CTRL

inline const Unit& unit_of(const hw::Chip& chip) {
  return chip.family.token_filters == nullptr ? kModeUnit : kCtrlUnit;
}

}  // namespace aqlprof::trace
