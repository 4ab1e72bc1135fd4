// A plain HSA program that knows nothing of profiling: tool_test_app MODE [NUMBER...]
//
// Each mode is the function of that name. Dispatch i of a queue, from 0, has 1 + i % 8 workgroups of 64.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <functional>
#include <iostream>

#include "profiler/tool/apps/modes.h"

namespace test_app {
namespace {

std::deque<Stream> streams_on_every_gpu(uint32_t each) {
  std::deque<Stream> streams;
  for (size_t gpu = 0; gpu < hsa_app::agents(HSA_DEVICE_TYPE_GPU).size(); ++gpu) {
    for (uint32_t i = 0; i < each; ++i) streams.emplace_back(Gpu(gpu));
  }
  return streams;
}

// [N=3] [QUEUES=1]: N dispatches on each queue of each GPU, `first` and `second` in turn; one last wait.
void launch() {
  const Runtime runtime;
  const std::deque<Stream> streams = streams_on_every_gpu(number(1, 1));
  for (uint32_t i = 0, count = number(0, 3); i < count; ++i) {
    for (const Stream& stream : streams) stream.launch(i);
  }
  for (const Stream& stream : streams) stream.finish();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::cout << "peak KiB: " << usage.ru_maxrss << '\n';
}

// [N=3] [QUEUES=2]: the same, with a thread for each queue.
void threads() {
  const Runtime runtime;
  const std::deque<Stream> streams = streams_on_every_gpu(number(1, 2));
  std::vector<std::jthread> workers;
  workers.reserve(streams.size());
  for (const Stream& stream : streams) {
    workers.emplace_back([&stream] {
      for (uint32_t i = 0, count = number(0, 3); i < count; ++i) stream.launch(i);
      stream.finish();
    });
  }
}

// [N=3] [THREADS=4]: N dispatches from each thread, all on one small queue.
void shared_queue() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  std::vector<std::jthread> workers(number(1, 4));
  for (std::jthread& worker : workers) {
    worker = std::jthread([&stream] {
      for (uint32_t i = 0, count = number(0, 3); i < count; ++i) stream.launch(i);
    });
  }
  workers.clear();
  stream.finish();
}

void run_one(const std::string& name) {
  const Gpu gpu;
  Queue(gpu).run(Kernel(gpu, name).numbered(0));
}

void names() {
  const Runtime runtime;
  for (const char* name :
       {"first", "second", "_ZN2la5scaleIfLi4EEEvPT_i", "=odd, \"name\" <b>&amp;</b></script>", "heavy"}) {
    run_one(name);
  }
}

// `ping` waits for `pong`, and then each for the other in turn. All that `ping` can hold is submitted first.
void play(const Stream& ping, const Stream& pong, uint32_t rounds) {
  const std::deque<Signal> pinged(rounds);
  const std::deque<Signal> ponged(rounds);
  for (uint32_t i = 0; i < rounds; ++i) {
    ping.queue.submit(barrier(ponged[i]));
    ping.queue.submit(ping.first.numbered(i), kInOrder, pinged[i]);
  }
  for (uint32_t i = 0; i < rounds; ++i) {
    if (i > 0) pong.queue.submit(barrier(pinged[i - 1]));
    pong.queue.submit(pong.second.numbered(i), kInOrder, ponged[i]);
  }
  ping.finish();
  pong.finish();
}

// [N=20]: two queues that wait for each other N times.
void streams() {
  const Runtime runtime;
  const Stream ping{Gpu()};
  play(ping, Stream(Gpu()), number(0, 20));
}

void gpus() {
  const Runtime runtime;
  const Stream ping{Gpu(0)};
  play(ping, Stream(Gpu(1)), 4);
}

// HOW [N=3]: waits for N dispatches, then ends by 0: exit(7), 1: _exit(7), 2: abort, 3: a kill.
void end() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  for (uint32_t i = 0; i < number(1, 3); ++i) stream.launch(i);
  stream.finish();
  const uint32_t how = number(0, 0);
  if (how == 0) std::exit(7);
  if (how == 1) _exit(7);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  raise(how == 2 ? SIGABRT : SIGKILL);
}

// [N=3]: exits without waiting.
void unwaited() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  for (uint32_t i = 0; i < number(0, 3); ++i) stream.launch(i);
  std::exit(0);
}

// Destroys a queue that is blocked for ever, then launches on another.
void abandon() {
  const Runtime runtime;
  {
    const Signal never;
    const Stream blocked{Gpu()};
    blocked.queue.submit(barrier(never));
    blocked.launch(0);
  }
  run_one("second");
}

// Destroys a queue whose kernel is still running, then launches on another.
void interrupt() {
  const Runtime runtime;
  const Gpu gpu;
  const Kernel kernel(gpu, "first");
  Queue(gpu).submit(kernel.numbered(0));
  run_one("second");
}

void in_child(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0) throw std::runtime_error("a child failed");
}

void start_and_run_one() {
  const Runtime runtime;
  run_one("first");
}

// One dispatch each in a forked child, the parent and a child that runs exec.
void children() {
  in_child(start_and_run_one);
  const Runtime runtime;
  const Stream stream{Gpu()};
  stream.launch(0);
  in_child([] {
    execl(arguments[0].c_str(), arguments[0].c_str(), "launch", "1", nullptr);
    _exit(1);
  });
  stream.finish();
}

void restart() {
  start_and_run_one();
  start_and_run_one();
}

// Each kernel is loaded, launched and unloaded.
void reload() {
  const Runtime runtime;
  for (const char* name : {"first", "second", "first"}) run_one(name);
}

// Clears HSA_TOOLS_LIB, as some frameworks do.
void overwrite() {
  setenv("HSA_TOOLS_LIB", "", 1);
  start_and_run_one();
  // This function came with ROCR 5.5.
  if (dlsym(RTLD_DEFAULT, "hsa_amd_spm_acquire") == nullptr) std::cout << "old runtime\n";
}

void settings() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  hsa_queue_t* queue = stream.queue.get();
  uint32_t mask = 0xf;
  hsa_app::check(hsa_amd_queue_set_priority(queue, HSA_AMD_QUEUE_PRIORITY_HIGH), "set the priority");
  hsa_app::check(hsa_amd_queue_cu_set_mask(queue, 32, &mask), "set the mask");
  mask = 0;
  hsa_app::check(hsa_amd_queue_cu_get_mask(queue, 32, &mask), "get the mask");
  stream.launch(0);
  stream.finish();
  std::cout << "size " << queue->size << ", mask " << mask << '\n';
}

void small_disk() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  stream.launch(0);
  stream.finish();
  const rlimit small{4096, 4096};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  for (uint32_t i = 0; i < 100; ++i) {
    stream.launch(i);
    stream.finish();
  }
}

void large() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  stream.queue.run(stream.first.dispatch(64 << 20, 64));
}

// Prints the time that the program itself reads for a dispatch.
void own_timer() {
  const Runtime runtime;
  const Gpu gpu;
  const Stream stream(gpu);
  const Signal done;
  hsa_app::check(hsa_amd_profiling_set_profiler_enabled(stream.queue.get(), 1), "time a queue");
  stream.queue.submit(stream.first.numbered(0), kInOrder, done);
  done.wait();
  hsa_amd_profiling_dispatch_time_t time{};
  uint64_t hertz = 0;
  hsa_app::check(hsa_amd_profiling_get_dispatch_time(gpu.agent(), done, &time), "read the times");
  hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &hertz);
  std::cout << (time.end - time.start) * (1'000'000'000 / hertz) << '\n';
}

bool runtime_is_shut_down = false;

}  // namespace
}  // namespace test_app

// LeakSanitizer cannot see where a running ROCR keeps its signals.
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() {
  return test_app::runtime_is_shut_down ? 0 : 1;
}

int main(int argc, char** argv) {
  using namespace test_app;
  Modes modes = {{"launch", launch},         {"threads", threads},     {"names", names},
                 {"streams", streams},       {"gpus", gpus},           {"end", end},
                 {"unwaited", unwaited},     {"interrupt", interrupt}, {"abandon", abandon},
                 {"children", children},     {"restart", restart},     {"overwrite", overwrite},
                 {"own-timer", own_timer},   {"reload", reload},       {"settings", settings},
                 {"small-disk", small_disk}, {"large", large},         {"shared-queue", shared_queue}};
  modes.merge(queue_modes());
  modes.merge(host_modes());
  arguments.assign(argv, argv + argc);
  try {
    modes.at(arguments.at(1))();
    runtime_is_shut_down = true;
  } catch (const std::exception& error) {
    std::cerr << "tool_test_app: " << error.what() << '\n';
    return 1;
  }
}
