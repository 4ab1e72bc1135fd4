// What goes round a profiled dispatch: packets and buffers that are built once and used again and again.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "profiler/records/records.h"
#include "profiler/tool/packet.h"

namespace aqlprof::tool {

// Serves one dispatch at a time. open() and collect() throw std::runtime_error.
class Probe {
 public:
  Probe() = default;
  virtual ~Probe() = default;
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  // Append the packets that go before and after the dispatch.
  virtual void open(std::vector<Packet>& packets, uint64_t dispatch) = 0;
  virtual void close(std::vector<Packet>& packets) const = 0;

  // Once those have run.
  virtual void collect(records::Dispatch& dispatch) = 0;
};

// Probes of one kind. It starts with one, and grows only while dispatches follow each other closely.
class ProbePool {
 public:
  using Factory = std::function<std::unique_ptr<Probe>()>;

  ProbePool(Factory factory, size_t limit) : factory_(std::move(factory)), limit_(limit) { grow(); }

  ProbePool() = default;  // of a turn in which nothing is collected

  bool has_probes() const { return limit_ > 0; }

  // Null if all are in use.
  Probe* take() {
    if (idle_.empty() && all_.size() < limit_) {
      try {
        grow();
      } catch (const std::runtime_error&) {
        limit_ = all_.size();  // Memory is short. Fewer probes only make for shorter turns.
      }
    }
    if (idle_.empty()) return nullptr;
    Probe* probe = idle_.back();
    idle_.pop_back();
    return probe;
  }

  void give_back(Probe* probe) { idle_.push_back(probe); }

 private:
  void grow() { idle_.push_back(all_.emplace_back(factory_()).get()); }

  Factory factory_;
  size_t limit_ = 0;
  std::vector<std::unique_ptr<Probe>> all_;
  std::vector<Probe*> idle_;
};

}  // namespace aqlprof::tool
