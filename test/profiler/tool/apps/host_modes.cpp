// The modes of tool_test_app that are about what happens on the host.
#include <execinfo.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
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

// N THREADS hsa|hip|range [HIP]: that many calls in each thread. Prints the CPU time of them all, in seconds.
void cost() {
  const std::string what = arguments.at(4);
  auto* const hip_call =
      what == "hip" ? find_function<int()>("hipGetLastError", open_library(arguments.at(5))) : nullptr;
  const Runtime runtime;
  const Signal signal;
  if (hip_call != nullptr) hip_call();
  const auto work = [&, count = number(0, 1), handle = hsa_signal_t(signal), is_hsa = what == "hsa"] {
    for (uint32_t i = 0; i < count; ++i) {
      if (hip_call != nullptr) {
        hip_call();
      } else if (is_hsa) {
        hsa_signal_load_relaxed(handle);
      } else {
        roctxRangePushA("aten::native_layer_norm");
        roctxRangePop();
      }
    }
  };
  const std::clock_t start = std::clock();
  std::vector<std::jthread> threads(number(1, 1));
  for (std::jthread& thread : threads) thread = std::jthread(work);
  threads.clear();
  std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << '\n';
}

bool is_in(void* code, std::string_view library) {
  Dl_info info{};
  return dladdr(code, &info) != 0 && std::string_view(info.dli_fname).find(library) != std::string_view::npos;
}

// LIBRARY: names those of HSA, ROCTx and a stand-in for HIP whose calls pass through the tool.
void hooked() {
  void* hip = open_library(arguments.at(2));
  const Runtime runtime;
  hsa_iterate_agents(
      [](hsa_agent_t /*agent*/, void* /*data*/) {
        std::array<void*, 16> frames{};
        backtrace(frames.data(), frames.size());
        for (void* frame : frames) {
          if (!is_in(frame, "libaqlprof-tool")) continue;
          std::cout << "HSA ";
          break;
        }
        return HSA_STATUS_INFO_BREAK;
      },
      nullptr);
  if (!is_in(dlsym(RTLD_DEFAULT, "roctxRangePushA"), "libroctx64")) std::cout << "ROCTx ";
  if (*find_function<void*>("stand_in_tracer", hip) != nullptr) std::cout << "HIP ";
}

// Makes a mark, and at once becomes another program, which prints its words.
void replaced() {
  roctxMarkA("before exec");
  execlp("echo", "echo", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", nullptr);
}

// Loads the tool that KOKKOS_TOOLS_LIBS names, and calls it as Kokkos does round one kernel and a fence.
void kokkos() {
  void* tool = open_library(std::getenv("KOKKOS_TOOLS_LIBS"));
  const auto call = [&](const std::string& name, auto... words) {
    find_function<void(decltype(words)...)>(("kokkosp_" + name).c_str(), tool)(words...);
  };
  const Runtime runtime;
  const Stream stream{Gpu()};
  bool fences = true;
  uint64_t id = 0;
  std::array<uint32_t, 2> sections{};
  call("request_tool_settings", 1U, &fences);
  call("create_profile_section", "unused", sections.data());
  call("create_profile_section", "section", &sections[1]);
  call("destroy_profile_section", sections[0]);
  call("start_profile_section", sections[1]);
  call("push_profile_region", "region");
  call("begin_parallel_reduce", "dot", 0U, &id);
  stream.launch(0);
  call("end_parallel_reduce", id);
  call("pop_profile_region");
  call("stop_profile_section", sections[1]);
  call("begin_fence", "fence", 0U, &id);
  stream.finish();
  call("end_fence", id);
  std::cout << "fences " << fences << '\n';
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
size_t hooks_offset = 0;

int own_tracer(uint32_t /*domain*/, uint32_t /*id*/, void* data) {
  auto* hooks = reinterpret_cast<void (**)(uint32_t, void*)>(static_cast<char*>(data) + hooks_offset);
  hooks[0] = hooks[1] = [](uint32_t, void*) { ++own_hooks_run; };
  return 0;
}

// LIBRARY: three launches through a stand-in for HIP, on streams b, a and none. Its own profiler sees the
// second.
void newer_hip() {
  const Runtime runtime;
  void* hip = open_library(arguments.at(2));
  hooks_offset = *find_function<const size_t>("stand_in_hooks_offset", hip);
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
  return {{"ranges", ranges},       {"opened-roctx", opened_roctx},
          {"steps", steps},         {"calls", calls},
          {"killed", killed},       {"copies", copies},
          {"newer-hip", newer_hip}, {"cost", cost},
          {"hooked", hooked},       {"replaced", replaced},
          {"kokkos", kokkos}};
}

}  // namespace test_app
