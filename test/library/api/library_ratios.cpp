// library_ratios [LIBRARY...]
// Times this library beside its limits, and beside any other AQLprofile libraries.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <exception>
#include <functional>
#include <span>

#include "library/api/workloads.h"

namespace aqlprof::test {
namespace {

constexpr int kRounds = 200;
// A round is long beside the clock's own cost, and short enough that some rounds are not disturbed.
constexpr double kRoundMicroseconds = 500;

double cpu_microseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) * 1e6 + double(now.tv_nsec) / 1e3;
}

class Timing {
 public:
  Timing(Profiler& profiler, void (Profiler::*call)()) : profiler_(profiler), call_(call) {}

  void run_round() {
    const int calls = 1 + int(kRoundMicroseconds / best_);
    const double start = cpu_microseconds();
    for (int i = 0; i < calls; ++i) std::invoke(call_, profiler_);
    best_ = std::min(best_, (cpu_microseconds() - start) / calls);
  }
  double best() const { return best_; }

 private:
  Profiler& profiler_;
  void (Profiler::*call_)();
  double best_ = 1e9;
};

struct Contender {
  Contender(const char* path, const Workload& workload) : path(path), profiler(path, workload) {}

  const char* path;
  Profiler profiler;
  Timing create{profiler, &Profiler::create_and_delete};
  Timing iterate{profiler, &Profiler::iterate};
};

void compare(const Workload& workload, std::span<char*> others) {
  std::deque<Contender> all;
  Contender& ours = all.emplace_back(kOurLibrary, workload);
  for (const char* path : others) all.emplace_back(path, workload);
  Timing callbacks(ours.profiler, &Profiler::call_back);
  Timing array(ours.profiler, &Profiler::get_values);
  Timing copy(ours.profiler, &Profiler::copy_values);
  // In turn, so that all meet the same weather.
  for (int round = 0; round < kRounds; ++round) {
    for (Timing* own : {&callbacks, &array, &copy}) own->run_round();
    for (Contender& library : all) {
      library.create.run_round();
      library.iterate.run_round();
    }
  }

  std::printf("%s, %zu samples\n", workload.name, ours.profiler.samples());
  std::printf("  create     %8.3f us\n", ours.create.best());
  std::printf("  iterate    %8.3f us, %.2f times the callbacks alone\n", ours.iterate.best(),
              ours.iterate.best() / callbacks.best());
  std::printf("  get_values %8.3f us, %.2f times a copy\n", array.best(), array.best() / copy.best());
  for (const Contender& other : all) {
    if (&other == &ours) continue;
    std::printf("  %s, %zu samples\n", other.path, other.profiler.samples());
    std::printf("    create   %8.3f us, %.2f times ours\n", other.create.best(),
                other.create.best() / ours.create.best());
    std::printf("    iterate  %8.3f us, %.2f times ours, and %.1f times get_values\n", other.iterate.best(),
                other.iterate.best() / ours.iterate.best(), other.iterate.best() / array.best());
  }
}

// AMD's library can take one registered agent for another, so each GPU gets a process.
bool compare_apart(const Workload& workload, std::span<char*> others) {
  if (fork() == 0) {
    try {
      compare(workload, others);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "library_ratios: %s\n", error.what());
      std::exit(1);
    }
    std::exit(0);
  }
  int status = -1;
  wait(&status);
  if (WIFSIGNALED(status)) std::fprintf(stderr, "library_ratios: a library crashed on %s\n", workload.name);
  return status == 0;
}

}  // namespace
}  // namespace aqlprof::test

int main(int argc, char** argv) {
  using namespace aqlprof::test;
  for (const Workload* workload : {&kMi210, &kMi300x, &kRx7900}) {
    if (!compare_apart(*workload, {argv + 1, argv + argc})) return 1;
  }
}
