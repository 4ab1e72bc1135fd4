#include "simulator/execute/executor.h"

#include <map>
#include <stdexcept>

#include "simulator/execute/grid_run.h"

namespace aqlprof::sim::execute {
namespace {

class GridHandle final : public Execution {
 public:
  explicit GridHandle(std::shared_ptr<GridRun> run) : run_(std::move(run)) {}
  ~GridHandle() override {
    WorkLock lock = Workers::of_process().lock();
    run_->cancel(lock);
  }
  GridHandle(const GridHandle&) = delete;
  GridHandle& operator=(const GridHandle&) = delete;

  bool ended() const override { return run_->ended(); }
  std::optional<Report> failure() const override {
    const WorkLock lock = Workers::of_process().lock();
    return run_->failure();
  }
  std::optional<Site> position() const override {
    const WorkLock lock = Workers::of_process().lock();
    return run_->position();
  }

 private:
  std::shared_ptr<GridRun> run_;
};

void check_host() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    throw std::runtime_error("executing kernels needs a CPU with AVX2, FMA and BMI2");
  }
#endif
}

}  // namespace

Pause::Pause() {
  WorkLock lock = Workers::of_process().lock();
  Workers::of_process().pause(lock);
}

Pause::~Pause() {
  const WorkLock lock = Workers::of_process().lock();
  Workers::of_process().resume();
}

struct Executor::State {
  Code& code_for(uint32_t wave_size) {
    return code.try_emplace(wave_size, architecture, wave_size, surroundings).first->second;
  }

  Architecture architecture;
  Surroundings& surroundings;
  GridBarriers grid_barriers{};
  std::map<uint32_t, Code> code;  // by wave size
};

Executor::Executor(const Architecture& architecture, Surroundings& surroundings)
    : state_(new State{architecture, surroundings}) {
  check_host();
  // So that an LLVM that lacks the target is found out now.
  state_->code_for(architecture.major == 9 ? 64 : 32);
}

// The last worker may still be telling the surroundings that it has finished.
Executor::~Executor() { const Pause pause; }

std::unique_ptr<Execution> Executor::start(const Launch& launch, std::vector<Observer*> observers) {
  Launch fitted = launch;
  // gfx9 has waves of one size, whatever a descriptor says.
  if (state_->architecture.major == 9) fitted.kernel.properties &= ~(1U << 10);
  const WorkLock lock = Workers::of_process().lock();
  auto run =
      std::make_shared<GridRun>(fitted, std::move(observers), state_->code_for(fitted.kernel.wave_size()),
                                state_->surroundings, state_->grid_barriers);
  Workers::of_process().add(run);
  return std::make_unique<GridHandle>(std::move(run));
}

}  // namespace aqlprof::sim::execute
