// The modes of tool_test_app that use queues in newer or unusual ways.
#include <unistd.h>

#include <chrono>
#include <deque>
#include <iostream>
#include <utility>

#include "profiler/tool/apps/modes.h"
#include "profiler/tool/newer_abi.h"
#include "profiler/tool/packet.h"

namespace test_app {
namespace {

using aqlprof::tool::ExtendedDispatch;
using aqlprof::tool::Packet;
using aqlprof::tool::QueueDescriptor;

Packet as_packet(hsa_kernel_dispatch_packet_t dispatch) {
  dispatch.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | kInOrder;
  return std::bit_cast<Packet>(dispatch);
}

// Returns the index to ring with.
hsa_signal_value_t write_unrung(hsa_queue_t* queue, const std::vector<Packet>& packets) {
  uint64_t index = hsa_queue_add_write_index_screlease(queue, packets.size());
  while (index + packets.size() - hsa_queue_load_read_index_relaxed(queue) > queue->size)
    std::this_thread::yield();
  for (Packet packet : packets) {
    Packet& slot = static_cast<Packet*>(queue->base_address)[index++ % queue->size];
    const uint16_t header = std::exchange(packet.header, HSA_PACKET_TYPE_INVALID);
    slot = packet;
    std::atomic_ref(slot.header).store(header, std::memory_order_release);
  }
  return static_cast<hsa_signal_value_t>(index - 1);
}

void run_batch(hsa_queue_t* queue, const Kernel& kernel, uint32_t count) {
  const Signal done;
  std::vector<Packet> packets;
  for (uint32_t i = 0; i < count; ++i) packets.push_back(as_packet(kernel.numbered(i)));
  packets.back().completion = done;
  hsa_signal_store_screlease(queue->doorbell_signal, write_unrung(queue, packets));
  done.wait();
}

// Rings three times, for 40 packets each, so that the second batch wraps round the ring.
void batches() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  for (int i = 0; i < 3; ++i) run_batch(stream.queue.get(), stream.first, 40);
}

// Has the GPU ring the doorbell, which a barrier's completion does as well as a kernel would.
void rung_by_gpu() {
  const Runtime runtime;
  const Stream ringer{Gpu()};
  const Stream rung{Gpu()};
  const Signal done;
  Packet dispatch = as_packet(rung.first.numbered(0));
  dispatch.completion = done;
  write_unrung(rung.queue.get(), {dispatch});
  ringer.queue.submit(barrier(), kInOrder, rung.queue.get()->doorbell_signal);
  done.wait();
}

// 3 x 2 clusters of 2 workgroups, which wait for a kernel that is submitted later, on another queue.
void extended() {
  const Runtime runtime;
  const Stream waiting{Gpu()};
  const Stream other{Gpu()};
  const Signal go;
  const Signal done;
  auto packet = std::bit_cast<ExtendedDispatch>(waiting.first.numbered(0));
  packet = {.header = kInOrder,
            .setup = 2,
            .workgroup = {64, 1, 1},
            .clusters_x = 3,
            .clusters_y = 2,
            .clusters_z = 1,
            .cluster = {2, 1, 1},
            .as_in_a_plain_one = packet.as_in_a_plain_one,
            .awaited = go,
            .completion = done};
  hsa_queue_t* queue = waiting.queue.get();
  hsa_signal_store_screlease(queue->doorbell_signal, write_unrung(queue, {std::bit_cast<Packet>(packet)}));
  other.queue.submit(other.second.numbered(0), kInOrder, go);
  done.wait();
}

// It waits behind a barrier for ever, so the GPU never meets it.
void unknown_packet() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  const Signal never;
  stream.queue.submit(barrier(never));
  hsa_queue_t* queue = stream.queue.get();
  hsa_signal_store_screlease(queue->doorbell_signal, write_unrung(queue, {{.setup = 4}}));
}

// Three queues in one call, of which the second is refused.
void described() {
  const Runtime runtime;
  const Gpu gpu;
  const Kernel kernel(gpu, "first");
  uint32_t mask = 0xf;
  std::array<QueueDescriptor, 3> queues = {
      {{.bytes = 4096, .priority = 2, .cu_mask = &mask, .cu_mask_bits = 32},
       {.bytes = 64 * 100},
       {.bytes = 8192}}};
  const auto create =
      find_function<hsa_status_t(hsa_agent_t, QueueDescriptor*, uint32_t)>("stand_in_queue_create");
  const hsa_status_t status = create(gpu.agent(), queues.data(), queues.size());
  mask = 0;
  check(hsa_amd_queue_cu_get_mask(queues[0].queue, 32, &mask), "get the mask");
  std::printf("status %#x, mask %u\n", status, mask);
  for (const QueueDescriptor& made : queues) {
    std::printf("size %u\n", made.queue != nullptr ? made.queue->size : 0);
    if (made.queue == nullptr) continue;
    run_batch(made.queue, kernel, 2);
    check(hsa_queue_destroy(made.queue), "destroy a queue");
  }
}

// Two handles of one hardware queue. The second is still used when the first has gone.
void counted() {
  const Runtime runtime;
  const Gpu gpu;
  const Kernel kernel(gpu, "first");
  std::array<hsa_queue_t*, 2> queues{};
  for (hsa_queue_t*& queue : queues) {
    check(find_function<hsa_status_t(hsa_agent_t, hsa_queue_t**)>("stand_in_counted_acquire")(gpu.agent(),
                                                                                              &queue),
          "acquire a queue");
    run_batch(queue, kernel, 2);
  }
  for (hsa_queue_t* queue : queues) {
    run_batch(queue, kernel, 1);
    check(find_function<hsa_status_t(hsa_queue_t*)>("stand_in_counted_release")(queue), "release a queue");
  }
}

void future_queue() {
  const Runtime runtime;
  const Gpu gpu;
  hsa_queue_t* queue = nullptr;
  check(find_function<hsa_status_t(hsa_agent_t, hsa_queue_t**)>("stand_in_future_queue_create")(gpu.agent(),
                                                                                                &queue),
        "make a queue");
  run_batch(queue, Kernel(gpu, "first"), 2);
  hsa_queue_destroy(queue);
}

void device_signal() {
  const Runtime runtime;
  const Gpu gpu;
  const Stream stream(gpu);
  const Signal done(2);
  find_function<void(hsa_signal_t, hsa_agent_t)>("stand_in_move_to_device")(done, gpu.agent());
  for (uint32_t i = 0; i < 2; ++i) stream.queue.submit(stream.first.numbered(i), kInOrder, done);
  done.wait();
}

// [N=3] [AHEAD=1]: waits after every AHEAD dispatches, and prints the time for each.
void waiting() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  const Signal done;
  const uint32_t count = number(0, 3);
  const uint32_t ahead = number(1, 1);
  const auto start = std::chrono::steady_clock::now();
  for (uint32_t i = 1; i <= count; ++i) {
    const bool waits = i % ahead == 0 || i == count;
    stream.queue.submit(stream.first.numbered(i), kInOrder, waits ? done : hsa_signal_t{});
    if (!waits) continue;
    done.wait();
    hsa_signal_store_relaxed(done, 1);
  }
  std::cout << std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
                   count
            << " us\n";
}

// Waits for each of 100 dispatches, and then polls for one.
void changing_habit() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  for (uint32_t i = 0; i < 100; ++i) stream.queue.run(stream.first.numbered(i));
  const Signal done;
  stream.queue.submit(stream.first.numbered(0), kInOrder, done);
  while (hsa_signal_load_scacquire(done) != 0) std::this_thread::yield();
}

// [N=3]: exits with that many queues blocked.
void blocked() {
  const Runtime runtime;
  const Gpu gpu;
  const Kernel kernel(gpu, "first");
  const Signal never;
  std::deque<Queue> queues;
  for (uint32_t i = 0; i < number(0, 3); ++i) {
    queues.emplace_back(gpu).submit(barrier(never));
    queues.back().submit(kernel.numbered(0));
  }
  std::exit(0);
}

// Puts a file of its own under every descriptor that leads to a record file, and prints that file's size.
void take_descriptors() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  const int own = fileno(std::tmpfile());
  for (int descriptor = 3; descriptor < 1024; ++descriptor) {
    std::array<char, 4096> path{};
    const ssize_t size =
        readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path.data(), path.size());
    if (size > 0 && std::string_view(path.data(), size).ends_with(".records")) dup2(own, descriptor);
  }
  stream.queue.run(stream.first.numbered(0));
  std::cout << lseek(own, 0, SEEK_END) << '\n';
}

// COMMAND: runs it in a shell, after one dispatch.
void meanwhile() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  stream.queue.run(stream.first.numbered(0));
  if (std::system(arguments.at(2).c_str()) != 0) throw std::runtime_error("the command failed");
}

}  // namespace

Modes queue_modes() {
  return {{"batches", batches},           {"rung-by-gpu", rung_by_gpu},
          {"extended", extended},         {"unknown-packet", unknown_packet},
          {"described", described},       {"counted", counted},
          {"future-queue", future_queue}, {"device-signal", device_signal},
          {"waiting", waiting},           {"changing-habit", changing_habit},
          {"blocked", blocked},           {"take-descriptors", take_descriptors},
          {"meanwhile", meanwhile}};
}

}  // namespace test_app
