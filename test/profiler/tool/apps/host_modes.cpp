// The modes of tool_test_app that are about what happens on the host.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "profiler/tool/apps/modes.h"

extern "C" {
void roctxMarkA(const char* message);
int roctxRangePushA(const char* message);
int roctxRangePop();
uint64_t roctxRangeStartA(const char* message);
void roctxRangeStop(uint64_t id);
int roctxProfilerPause(uint64_t thread);
int roctxProfilerResume(uint64_t thread);
int roctxNameOsThread(const char* name);
}

namespace test_app {
namespace {

void* open_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

// Prints the levels that ROCTx gives. It starts before the runtime does, and leaves one range open.
void ranges() {
  roctxNameOsThread("main");
  const uint64_t loose = roctxRangeStartA("loose");
  const int outer = roctxRangePushA("outer");
  const Runtime runtime;
  const Stream stream{Gpu()};
  stream.launch(0);
  const int inner = roctxRangePushA("inner");
  roctxMarkA("here");
  stream.launch(0);
  stream.launch(0);
  const std::array<int, 3> popped = {roctxRangePop(), roctxRangePop(), roctxRangePop()};
  stream.launch(0);
  stream.finish();
  std::thread([&] { roctxRangeStop(loose); }).join();
  roctxRangePushA("open");
  std::printf("levels %d %d %d %d %d\n", outer, inner, popped[0], popped[1], popped[2]);
}

// LIBRARY: marks through a ROCTx library that it opens, in itself and in a child that ends by _exit.
void opened_roctx() {
  const auto mark = find_function<void(const char*)>("roctxMarkA", open_library(arguments.at(2)));
  mark("parent");
  if (fork() == 0) {
    mark("child");
    _exit(0);
  }
  wait(nullptr);
}

// Five steps of one dispatch and one mark. Resumes before the third, and pauses after the fourth.
void steps() {
  const Runtime runtime;
  const Stream stream{Gpu()};
  for (uint32_t step = 0; step < 5; ++step) {
    if (step == 2) roctxProfilerResume(0);
    roctxMarkA(std::to_string(step).c_str());
    stream.queue.submit(stream.first.numbered(step));
    if (step == 3) roctxProfilerPause(0);
  }
  stream.finish();
}

// [N=3] [THREADS=1]: that many calls in each thread. Prints its peak memory.
void calls() {
  const Runtime runtime;
  const Signal signal;
  std::vector<std::jthread> threads(number(1, 1));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (uint32_t i = 0, count = number(0, 3); i < count; ++i) hsa_signal_load_relaxed(signal);
    });
  }
  threads.clear();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::cout << usage.ru_maxrss << '\n';
}

// FOLDER: makes one mark, and kills itself when that has reached a file there.
void killed() {
  roctxMarkA("last words");
  while (std::system(("grep -rq 'last word[s]' " + arguments.at(2)).c_str()) != 0) usleep(10'000);
  raise(SIGKILL);
}

// 4,096 bytes to the GPU, 1,024 back with the same signal, and 512 that it does not wait for.
void copies() {
  const Runtime runtime;
  const Gpu gpu;
  const hsa_agent_t cpu = hsa_app::agents(HSA_DEVICE_TYPE_CPU).at(0);
  const hsa_app::Buffer host = gpu.host_memory(4096);
  const hsa_app::Buffer device = gpu.device_memory(8192);
  gpu.host_memory(12288);
  const Signal done;
  check(hsa_amd_profiling_async_copy_enable(false), "stop timing copies");
  check(hsa_amd_memory_async_copy(device.get(), gpu.agent(), host.get(), cpu, 4096, 0, nullptr, done),
        "copy");
  done.wait();
  hsa_signal_store_relaxed(done, 1);
  check(hsa_amd_memory_async_copy(host.get(), cpu, device.get(), gpu.agent(), 1024, 0, nullptr, done),
        "copy");
  done.wait();
  hsa_signal_add_relaxed(done, 1);
  check(hsa_amd_memory_async_copy(host.get(), cpu, device.get(), gpu.agent(), 512, 0, nullptr, done), "copy");
  std::cout << reinterpret_cast<uint64_t>(device.get()) << std::endl;
  std::exit(0);
}

int own_hooks_run = 0;

int own_tracer(uint32_t /*domain*/, uint32_t /*id*/, void* data) {
  auto* hooks = reinterpret_cast<void (**)(uint32_t, void*)>(static_cast<char*>(data) + 1536);
  hooks[0] = hooks[1] = [](uint32_t, void*) { ++own_hooks_run; };
  return 0;
}

// LIBRARY: three launches through a stand-in for HIP, on streams b, a and none. Its own profiler sees the
// second.
void newer_hip() {
  const Runtime runtime;
  void* hip = open_library(arguments.at(2));
  const Runtime started_by_hip;
  Stream stream{Gpu()};
  const auto launch = [&](uintptr_t handle) {
    find_function<void(void (*)(void*), void*, uintptr_t)>("stand_in_launch", hip)(
        [](void* data) { static_cast<Stream*>(data)->launch(0); }, &stream, handle);
  };
  const auto set_tracer = find_function<void(decltype(&own_tracer))>("hipRegisterTracerCallback", hip);
  launch(0xb0);
  set_tracer(own_tracer);
  launch(0xa0);
  set_tracer(nullptr);
  launch(0);
  stream.finish();
  std::cout << own_hooks_run << " hooks of its own\n";
}

}  // namespace

Modes host_modes() {
  return {{"ranges", ranges},      {"opened-roctx", opened_roctx},
          {"steps", steps},        {"calls", calls},
          {"killed", killed},      {"copies", copies},
          {"newer-hip", newer_hip}};
}

}  // namespace test_app
