#include "simulator/model/wave_log.h"

#include <algorithm>
#include <bit>
#include <span>

#include "simulator/execute/lanes.h"

namespace aqlprof::sim::model {
namespace {

constexpr uint32_t kMostOutstanding = 63;

}  // namespace

void WaveLog::wait_until(uint64_t time, Stat cause, Counts& counts) {
  if (time <= now_) return;
  counts[cause] += time - now_;
  waited_ += time - now_;
  now_ = time;
}

void WaveLog::wait(const Operation& operation, const WaveQueues& queues, Counts& counts) {
  for (uint32_t queue = 0; queue < queues.size(); ++queue) {
    const uint32_t left = operation.left[queue];
    if (left <= kMostOutstanding) wait_until(queues[queue].time_when(left), kWaitMemory, counts);
  }
}

void WaveLog::send(const Operation& operation, MemorySystem& memory, WaveQueues& queues, Client& client,
                   uint32_t cu, Counts& counts) {
  using enum Operation::Kind;
  for (uint32_t rest = operation.joined; rest != 0; rest &= rest - 1) {
    const uint64_t room = queues[std::countr_zero(rest)].time_when(kMostOutstanding - 1);
    wait_until(room, operation.kind == kLds ? kWaitLds : kWaitVmem, counts);
  }

  uint64_t done = now_;
  if (operation.lds_cycles != 0) {
    lds_free_ = std::max(lds_free_, now_) + operation.lds_cycles;
    done = lds_free_ + hardware_.lds_latency;
    counts[kLdsLatency] += done - now_;
  }
  if (operation.kind != kLds) {
    uint64_t sent = now_;
    if (operation.kind != kScalarLoad)
      sent = address_unit_free_ = std::max(address_unit_free_, now_) + operation.address_cycles;
    const auto requests = std::span(requests_).subspan(next_request_, operation.requests);
    next_request_ += operation.requests;
    done = std::max(
        done, memory.serve(client, cu, operation, requests, client.start + sent, counts) - client.start);
    if (operation.kind == kScalarLoad) {
      counts[kSmemLatency] += 2 * (done - now_);  // with its weight in kSmemWeighted
    } else {
      counts[kVmemLatency] += done - now_;
    }
    if (operation.kind == kLoad) counts[kVmemReadLatency] += done - now_;
  }

  for (uint32_t rest = operation.joined; rest != 0; rest &= rest - 1) {
    Outstanding& queue = queues[std::countr_zero(rest)];
    const uint64_t in_order = std::max(done, queue.time_when(0));
    queue.done[queue.count++ % queue.done.size()] = in_order;
  }
}

AQLPROF_VECTORISED bool WaveLog::play(MemorySystem& memory, WaveQueues& queues, Client& client, uint32_t cu,
                                      Counts& counts) {
  using enum Operation::Kind;
  const size_t first = next_operation_;
  while (state_ == State::kRunning && next_operation_ < operations_.size()) {
    const Operation& operation = operations_[next_operation_++];
    const uint64_t due = now_ = operation.issue + waited_;
    if (operation.kind < kWait) {
      send(operation, memory, queues, client, cu, counts);
    } else if (operation.kind == kBarrier) {
      state_ = State::kAtBarrier;
    } else {
      wait(operation, queues, counts);
      if (operation.kind == kEnd) state_ = State::kEnded;
    }
    if (history_.size() < remembered_) history_.push_back(waited_);
    if (now_ - due >= kL1HitLatency) break;
  }
  return next_operation_ != first;
}

void WaveLog::leave_barrier(uint64_t time, Counts& counts) {
  state_ = State::kRunning;
  wait_until(time, kWaitBarrier, counts);
  if (history_.size() == forgotten_ + next_operation_) history_.back() = waited_;
}

void WaveLog::forget_played() {
  operations_.erase(operations_.begin(), operations_.begin() + next_operation_);
  requests_.erase(requests_.begin(), requests_.begin() + next_request_);
  forgotten_ += next_operation_;
  next_operation_ = next_request_ = 0;
}

}  // namespace aqlprof::sim::model
