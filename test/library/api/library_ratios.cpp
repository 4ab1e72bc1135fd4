// library_ratios [LIBRARY...]
// Times this library beside the callbacks alone, and beside any other AQLprofile libraries.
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
  // In turn, so that all meet the same weather.
  for (int round = 0; round < kRounds; ++round) {
    callbacks.run_round();
    for (Contender& library : all) {
      library.create.run_round();
      library.iterate.run_round();
    }
  }

  std::printf("%s: iterate takes %.2f times as long as its %zu callbacks alone\n", workload.name,
              ours.iterate.best() / callbacks.best(), ours.profiler.samples());
  for (const Contender& library : all) {
    std::printf("  create %8.3f us (%5.2fx)  iterate %7.3f us (%5.2fx)  %zu samples  %s\n",
                library.create.best(), library.create.best() / ours.create.best(), library.iterate.best(),
                library.iterate.best() / ours.iterate.best(), library.profiler.samples(),
                &library == &ours ? "this library" : library.path);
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
