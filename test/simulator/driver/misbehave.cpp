// A program that makes the mistake which its argument names.
#include <deque>
#include <functional>

#include "profile_memory.h"

namespace {

using namespace hsa_app;

// Counts SQ_WAVES, with its commands in the memory that it is given.
struct Profile {
  Profile(const Gpu& gpu, Buffer command_memory)
      : commands(std::move(command_memory)), results(gpu.host_memory(4096)) {
    const hsa_ven_amd_aqlprofile_event_t event{HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ, 0, 4};
    hsa_ven_amd_aqlprofile_profile_t profile{.agent = gpu.agent(),
                                             .events = &event,
                                             .event_count = 1,
                                             .output_buffer = {results.get(), 4096},
                                             .command_buffer = {commands.get(), kCommandBytes}};
    require(hsa_ven_amd_aqlprofile_start(&profile, &start));
    require(hsa_ven_amd_aqlprofile_stop(&profile, &stop));
  }

  static constexpr uint32_t kCommandBytes = 65536;
  Buffer commands;
  Buffer results;
  hsa_ext_amd_aql_pm4_packet_t start{};
  hsa_ext_amd_aql_pm4_packet_t stop{};
};

// Two queues each profile a dispatch. Both are held back until all their packets are there.
void profile_on_two_queues(const Gpu& gpu, bool in_turn) {
  const Kernel kernel(gpu, KERNEL_DIR, "spin");
  const Signal go;
  const Signal done[2];
  const Queue queues[] = {Queue(gpu), Queue(gpu)};
  const Profile profiles[] = {{gpu, gpu.command_memory(Profile::kCommandBytes)},
                              {gpu, gpu.command_memory(Profile::kCommandBytes)}};
  for (const int index : {0, 1}) {
    queues[index].submit(hsa_barrier_and_packet_t{.dep_signal = {in_turn && index == 1 ? done[0] : go}});
    queues[index].submit(profiles[index].start);
    queues[index].submit(kernel.dispatch(256, 256));
    queues[index].submit(profiles[index].stop, kBarrier, done[index]);
  }
  hsa_signal_store_screlease(go, 0);
  for (const Signal& signal : done) signal.wait();
}

void start_from(const Gpu& gpu, Buffer commands) {
  const Profile profile(gpu, std::move(commands));
  const Queue queue(gpu);
  queue.submit(profile.start);
  queue.run(profile.stop);
}

void send_agent_dispatch(const Gpu& gpu) {
  Queue(gpu).run(hsa_agent_dispatch_packet_t{}, HSA_PACKET_TYPE_AGENT_DISPATCH);
}

void make_queues(const Gpu& gpu, size_t count) {
  std::deque<Queue> queues;
  while (queues.size() < count) queues.emplace_back(gpu);
}

void tell_whether_executable_flag_exists(const Gpu& gpu) try {
  gpu.host_memory(4096, 1 << 2);
  std::puts("yes");
} catch (const std::runtime_error&) {
  std::puts("no");
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const Runtime runtime;
  const Gpu gpu;
  const std::map<std::string, std::function<void()>> mistakes = {
      {"has-executable-flag", [&] { tell_whether_executable_flag_exists(gpu); }},
      {"profiles-in-turn", [&] { profile_on_two_queues(gpu, true); }},
      {"profiles-at-once", [&] { profile_on_two_queues(gpu, false); }},
      {"plain-command-memory", [&] { start_from(gpu, gpu.host_memory(Profile::kCommandBytes)); }},
      {"heap-kernel",
       [&] {
         Queue(gpu).run(hsa_kernel_dispatch_packet_t{.kernel_object = reinterpret_cast<uint64_t>(argv)});
       }},
      {"other-gpus-kernel", [&] { Queue(Gpu(1)).run(Kernel(gpu, KERNEL_DIR, "spin").dispatch(64, 64)); }},
      {"huge-workgroup", [&] { Queue(gpu).run(Kernel(gpu, KERNEL_DIR, "spin").dispatch(2048, 2048)); }},
      {"unknown-packet", [&] { send_agent_dispatch(gpu); }},
      {"nine-queues", [&] { make_queues(gpu, 9); }},
      {"touch-vram", [&] { *static_cast<volatile char*>(gpu.device_memory(4096).get()) = 1; }},
  };
  mistakes.at(argv[1])();
}
