#include "simulator/driver/queue.h"

#include <hsa/amd_hsa_queue.h>

#include <algorithm>
#include <atomic>
#include <cstddef>

#include "simulator/driver/blit.h"
#include "simulator/driver/interruption.h"
#include "simulator/gpu/pattern.h"

namespace aqlprof::sim::driver {
namespace {

constexpr size_t kMostRunning = 64;
constexpr uint64_t kDoorbellPatienceNs = 2'000'000;
constexpr uint32_t kLargestWorkgroup = 1024;

bool has_barrier_bit(uint16_t header) { return (header >> HSA_PACKET_HEADER_BARRIER & 1) != 0; }

bool releases_to_system(uint16_t header) {
  return (header >> HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE & 3) == HSA_FENCE_SCOPE_SYSTEM;
}

std::atomic_ref<int64_t> value_in(amd_signal_t& signal) {
  return std::atomic_ref(const_cast<int64_t&>(signal.value));
}

bool holds(int64_t left, hsa_signal_condition32_t condition, int64_t right) {
  switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ:
      return left == right;
    case HSA_SIGNAL_CONDITION_NE:
      return left != right;
    case HSA_SIGNAL_CONDITION_LT:
      return left < right;
    case HSA_SIGNAL_CONDITION_GTE:
      return left >= right;
    default:
      throw gpu::Fault(fmt::format("a barrier has the unknown condition {}", condition));
  }
}

gpu::Dispatch shape_of(const hsa_kernel_dispatch_packet_t& packet, const isa::Descriptor& kernel) {
  const gpu::Dispatch shape{{packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
                            {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
                            kernel.wave_size()};
  const uint64_t items = uint64_t{shape.workgroup[0]} * shape.workgroup[1] * shape.workgroup[2];
  if (items == 0 || items > kLargestWorkgroup) {
    throw gpu::Fault(fmt::format("a dispatch has workgroups of {} x {} x {}; they hold 1 to {} work-items",
                                 shape.workgroup[0], shape.workgroup[1], shape.workgroup[2],
                                 kLargestWorkgroup));
  }
  return shape;
}

}  // namespace

Queue::Queue(uint32_t id, AttachedGpu& gpu, Events& events, const kfd_ioctl_create_queue_args& args)
    : id_(id), gpu_(gpu), events_(events), read_index_address_(args.read_pointer_address) {
  set_ring(args.ring_base_address, args.ring_size);
}

void Queue::attach_doorbell(uint64_t* doorbell) {
  // The runtime rings with the index of its last packet, so 0 already announces one.
  if (doorbell != nullptr) *doorbell = UINT64_MAX;
  doorbell_ = doorbell;
}

void Queue::set_ring(uint64_t address, uint32_t bytes) {
  ring_ = address;
  slots_ = bytes / sizeof(Packet);
}

// Starting comes first, so that packets overlap wherever no barrier forbids it.
bool Queue::step() { return (kernel_ ? collect_kernel() : start_next()) || complete_due(); }

std::optional<uint64_t> Queue::next_deadline_ns() const {
  return running_.empty() ? std::nullopt : std::optional(running_.front().end_ns);
}

bool Queue::start_next() {
  if (doorbell_ == nullptr || ring_ == 0 || slots_ == 0 || running_.size() == kMostRunning) return false;
  slot_ = ring_ + read_index_ % slots_ * sizeof(Packet);
  Packet& slot = *gpu_.at<Packet>(slot_, "a queue's ring");
  const uint16_t header = std::atomic_ref(slot.vendor.header).load(std::memory_order_acquire);
  if (type_of(header) == HSA_PACKET_TYPE_INVALID || !announced()) return false;
  if (has_barrier_bit(header) && !running_.empty()) return false;

  const Packet packet = slot;
  if (!dependencies_met(packet)) return false;
  Running running{.header = header, .signal = packet.dispatch.completion_signal, .start_ns = now_ns()};
  running.end_ns = running.start_ns;
  const bool is_barrier = !execute(packet, running);

  // A kernel may read its packet until it ends.
  if (!kernel_) release_slot();
  if (is_barrier) {
    complete(running);
  } else {
    running_.push_back(running);
  }
  return true;
}

bool Queue::collect_kernel() {
  if (!kernel_->ended()) return false;
  Running& running = running_.back();
  running.dispatch = kernel_->hand_to_device(id_);
  running.end_ns = running.start_ns + kernel_->duration_ns();
  kernel_.reset();
  release_slot();
  return true;
}

void Queue::release_slot() {
  std::atomic_ref(gpu_.at<Packet>(slot_, "a queue's ring")->vendor.header)
      .store(HSA_PACKET_TYPE_INVALID, std::memory_order_release);
  std::atomic_ref(*gpu_.at<uint64_t>(read_index_address_, "a queue's read index"))
      .store(++read_index_, std::memory_order_release);
}

// When threads ring out of order, a lower index can replace a higher one before we have seen it. So a
// packet that stays valid counts as announced too, as HSA allows.
bool Queue::announced() {
  rung_ = std::max(rung_, std::atomic_ref(*doorbell_).load(std::memory_order_acquire) + 1);
  if (read_index_ >= rung_) {
    if (unannounced_since_ns_ == 0) unannounced_since_ns_ = now_ns();
    if (now_ns() - unannounced_since_ns_ < kDoorbellPatienceNs) return false;
    rung_ = read_index_ + 1;
  }
  unannounced_since_ns_ = 0;
  return true;
}

bool Queue::dependencies_met(const Packet& packet) {
  const auto is_zero = [&](hsa_signal_t signal) { return signal.handle != 0 && value_of(signal) == 0; };
  const auto is_met = [&](hsa_signal_t signal) { return signal.handle == 0 || value_of(signal) == 0; };
  switch (packet.kind()) {
    case Packet::Kind::kBarrierAnd:
      return std::ranges::all_of(packet.barrier.dep_signal, is_met);
    case Packet::Kind::kBarrierOr:
      return std::ranges::any_of(packet.barrier.dep_signal, is_zero);
    case Packet::Kind::kBarrierValue: {
      const auto& barrier = packet.barrier_value;
      return barrier.signal.handle == 0 ||
             holds(value_of(barrier.signal) & barrier.mask, barrier.cond, barrier.value);
    }
    case Packet::Kind::kExtendedDispatch:
      return is_met(packet.extended.dep_signal);
    default:
      return true;
  }
}

int64_t Queue::value_of(hsa_signal_t signal) {
  return value_in(*gpu_.at<amd_signal_t>(signal.handle, "a barrier's signal"))
      .load(std::memory_order_acquire);
}

bool Queue::execute(const Packet& packet, Running& running) {
  switch (packet.kind()) {
    case Packet::Kind::kCommands:
      gpu_.shared_counters().around([&] { gpu_.device().run_packet(id_, &packet); });
      return true;
    case Packet::Kind::kDispatch:
    case Packet::Kind::kExtendedDispatch:
      start_dispatch(packet.as_dispatch(), running);
      return true;
    default:
      return false;
  }
}

void Queue::start_dispatch(const hsa_kernel_dispatch_packet_t& packet, Running& running) {
  const auto& kernel = *gpu_.at<isa::Descriptor>(packet.kernel_object, "a dispatch's kernel");
  if (is_blit(packet, kernel)) {
    run_blit(gpu_, packet);
    running.end_ns = now_ns();
    return;
  }
  const gpu::Dispatch shape = shape_of(packet, kernel);
  if (!machine_mode().execute) {
    running.dispatch = gpu_.device().begin_dispatch(id_, shape);
    gpu_.shared_counters().add(gpu::Pattern(gpu_.device().floorplan(), count_waves(shape)));
    running.end_ns += nominal_duration_ns(shape, gpu_);
    return;
  }
  watch_for_interruption();
  running.end_ns = UINT64_MAX;
  kernel_.emplace(
      gpu_, execute::Launch{
                .kernel = kernel,
                .kernel_address = packet.kernel_object,
                .kernarg_address = reinterpret_cast<uint64_t>(packet.kernarg_address),
                .packet_address = slot_,
                .queue_address = read_index_address_ - offsetof(amd_queue_t, read_dispatch_id),
                .dispatch_id = read_index_,
                .grid = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
                .workgroup = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
                .lds_bytes = packet.group_segment_size,
                .scratch_bytes = packet.private_segment_size});
}

// Packets complete in order, except that they pass a dispatch that waits for a trace buffer.
bool Queue::complete_due() {
  if (running_.empty()) return false;
  const uint64_t now = now_ns();
  for (auto running = running_.begin(); running != running_.end() && running->end_ns <= now; ++running) {
    if (running->dispatch && !gpu_.device().end_dispatch(*running->dispatch)) {
      running->end_ns = now;
      continue;
    }
    complete(*running);
    running_.erase(running);
    return true;
  }
  return false;
}

void Queue::complete(const Running& running) {
  if (releases_to_system(running.header)) gpu_.device().write_back();
  if (running.signal.handle == 0) return;

  amd_signal_t& signal = *gpu_.at<amd_signal_t>(running.signal.handle, "a completion signal");
  signal.start_ts = gpu_ticks(running.start_ns);
  signal.end_ts = gpu_ticks(running.end_ns);
  // The program may destroy the signal as soon as its value changes.
  const bool interrupts = signal.event_mailbox_ptr != 0;
  const uint32_t event = signal.event_id;
  value_in(signal).fetch_sub(1, std::memory_order_acq_rel);
  if (interrupts) events_.set(event);
}

}  // namespace aqlprof::sim::driver
