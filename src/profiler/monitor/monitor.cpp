#include "profiler/monitor/monitor.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <future>
#include <map>
#include <mutex>
#include <set>

#include "base/output_file.h"
#include "base/readable.h"
#include "base/stream.h"
#include "profiler/monitor/sampler.h"
#include "profiler/run/hazards.h"
#include "profiler/sampling/queue_plugin.h"
#include "simulator/launch/provenance.h"

namespace aqlprof::monitor {
namespace {

std::vector<run::Node> chosen_gpus(const std::vector<uint32_t>& numbers, const run::Machine& machine) {
  std::vector<run::Node> gpus = run::find_nodes(machine);
  std::erase_if(gpus, [](const run::Node& node) { return !node.is_gpu; });
  if (gpus.empty()) throw std::runtime_error(run::why_no_gpu());
  for (const uint32_t number : numbers) {
    if (number >= gpus.size())
      throw std::runtime_error(fmt::format("there is no GPU {}; `aqlprof gpus` shows their numbers", number));
  }
  std::erase_if(gpus, [&](const run::Node& gpu) {
    if (numbers.empty() ? !gpu.visible : std::ranges::count(numbers, gpu.type_index) == 0) return true;
    const std::string obstacle = gpu.visible ? gpu.refusal() : "ROCR_VISIBLE_DEVICES hides it";
    if (obstacle.empty()) return false;
    const std::string message = fmt::format("cannot sample {}: {}", gpu.title(), obstacle);
    if (!numbers.empty()) throw std::runtime_error(message);
    notice(message);
    return true;
  });
  if (gpus.empty()) throw std::runtime_error("no GPU is left to sample; see `aqlprof gpus`");
  return gpus;
}

// A name must be known on some GPU. Of the usual ones, each GPU takes those that it has.
std::vector<GpuRequest> requests_for(const std::vector<run::Node>& gpus, const Monitoring& monitoring) {
  const std::vector<std::string> usual = {"GPU_UTIL", "MemUnitBusy", "FETCH_SIZE", "WRITE_SIZE"};
  const auto definitions = metrics::read_definition_files(monitoring.definition_files);
  std::vector<GpuRequest> requests;
  std::map<std::string, size_t> refusals;
  std::vector<std::string> notices;
  for (const run::Node& gpu : gpus) {
    metrics::Catalogue catalogue(gpu.topology(), definitions);
    std::vector<metrics::Catalogue::Refusal> lacking;
    std::vector<std::string> names;
    for (const std::string& request : monitoring.names.empty() ? usual : monitoring.names) {
      try {
        std::ranges::move(catalogue.expand(request), std::back_inserter(names));
      } catch (const metrics::UnknownName& error) {
        lacking.push_back({request, error.what()});
      }
    }
    auto quantities = catalogue.resolve_all(names, &lacking);
    for (const metrics::Quantity& quantity : quantities)
      std::ranges::copy(quantity.caveats, std::back_inserter(notices));
    for (const auto& [name, reason] : lacking) {
      if (!monitoring.names.empty() && ++refusals[name] >= gpus.size()) throw std::runtime_error(reason);
      notices.push_back(fmt::format("{} is not available on {}", name, gpu.title()));
    }
    if (std::ranges::any_of(quantities, [](const metrics::Quantity& one) { return !one.inputs.empty(); }))
      requests.push_back({gpu, std::move(catalogue), std::move(quantities)});
  }
  if (requests.empty())
    throw std::runtime_error("none of the names needs a counter, so there is nothing to sample");
  for (const std::string& line : std::set(notices.begin(), notices.end())) notice(line);
  return requests;
}

void tell_of_origins(const std::vector<GpuRequest>& requests, bool executed) {
  for (const auto& [node, catalogue, quantities] : requests) {
    std::map<sim::Provenance, std::vector<std::string>> names;
    for (const metrics::Quantity& quantity : quantities) {
      auto worst = sim::Provenance::kCounted;
      for (const metrics::Counter& input : quantity.inputs)
        worst = std::max(worst, sim::provenance_of(node.name, catalogue.gpu().block(input.block).name,
                                                   input.id, executed));
      names[worst].push_back(quantity.name);
    }
    for (const auto& [origin, list] : names)
      notice(fmt::format("on GPU {}, {}: {}", node.type_index, sim::name_of(origin), fmt::join(list, ", ")));
  }
}

// True if any counter needs its queues to be enabled one by one.
bool tell_of_blind_counters(const Sampler& sampler, bool has_program) {
  bool any = false;
  for (size_t i = 0; const WatchedGpu& gpu : sampler.gpus()) {
    const std::string& cause = sampler.lock_failures()[i++];
    std::vector<std::string> names;
    for (const Heading& heading : gpu.headings) {
      if (!heading.sees_all_work) names.push_back(heading.name);
    }
    if (names.empty()) continue;
    any = true;
    notice(fmt::format("on GPU {}, {} will see only {}, as the driver's lock is not held: {}", gpu.number,
                       fmt::join(names, ", "),
                       has_program ? "our own work, which is the program's"
                                   : "our own work, and with no program there is none",
                       cause));
  }
  return any;
}

// Takes each text as it comes, so that an end at any moment loses none.
class Destination {
 public:
  explicit Destination(const Monitoring& monitoring) {
    if (monitoring.file.empty()) {
      // A stream of our own, as the program's output may have to make way.
      stream_ = checked(fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w"), "cannot write the output");
    } else if (monitoring.format == Format::kPrometheus) {
      const OutputFile can_be_written(monitoring.file);
      replaced_ = monitoring.file;
    } else {
      stream_ =
          checked(std::fopen(monitoring.file.c_str(), "we"), "cannot write " + monitoring.file.string());
    }
  }

  // False if the reader has left.
  bool write(const std::string& text) {
    if (text.empty()) return true;
    if (!stream_) {
      OutputFile file(replaced_);
      file.write(text);
      file.commit();
      return true;
    }
    const bool written = std::fwrite(text.data(), 1, text.size(), stream_.get()) == text.size() &&
                         std::fflush(stream_.get()) == 0;
    check_stream(written || errno == EPIPE, "cannot write the output");
    return written;
  }

 private:
  File stream_;
  std::filesystem::path replaced_;
};

class Alarm {
 public:
  void ring() {
    const std::lock_guard lock(mutex_);
    rung_ = true;
    woken_.notify_all();
  }

  // False if it has rung.
  bool sleep_until(Sampler::Clock::time_point time) {
    std::unique_lock lock(mutex_);
    return !woken_.wait_until(lock, time, [this] { return rung_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable woken_;
  bool rung_ = false;
};

void sample_until_told(Sampler& sampler, const Monitoring& monitoring, Destination& destination,
                       Alarm& alarm) {
  using Clock = Sampler::Clock;
  const auto display = make_display(monitoring.format);
  const double epoch = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch() -
                                                     (Clock::now() - sampler.start()))
                           .count();
  const auto last = monitoring.duration ? sampler.start() + *monitoring.duration : Clock::time_point::max();
  bool goes_on = true;
  for (Clock::time_point from = sampler.start(); goes_on && from < last;) {
    const Clock::time_point to = std::min(from + monitoring.interval, last);
    goes_on = sampler.sample(from, to, [&](Clock::time_point time) { return alarm.sleep_until(time); });
    goes_on &= destination.write(display->interval(sampler.gpus(), epoch));
    // After a delay, there is no point in a burst of short intervals.
    from = Clock::now() > to + monitoring.interval ? Clock::now() : to;
  }
  destination.write(display->ending(sampler.gpus()));
}

Ending run_program(const Monitoring& monitoring, const run::Machine& machine, bool enable_queues) {
  Environment environment = machine.environment();
  if (enable_queues) sampling::load_queue_plugin(environment, monitoring.library_dir);
  const Descriptor errors(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3), "cannot start the program");
  std::optional<Redirection> out_of_the_way;
  if (monitoring.file.empty() && monitoring.format != Format::kTable)
    out_of_the_way.emplace(STDOUT_FILENO, errors);
  return machine.run(monitoring.command, environment);
}

}  // namespace

Ending monitor_gpus(const Monitoring& monitoring, const run::Machine& machine) {
  const bool has_program = !monitoring.command.empty();
  if (has_program) run::check_program(monitoring.command);
  const std::vector<run::Node> gpus = chosen_gpus(monitoring.gpus, machine);
  const std::vector<GpuRequest> requests = requests_for(gpus, monitoring);
  if (const auto refusal =
          runtime_refusal(machine, sampler_program(monitoring.library_dir), monitoring.library_dir)) {
    notice(*refusal);
    return {run::kRuntimeLacksChip};
  }
  if (machine.simulated()) tell_of_origins(requests, machine.executes_kernels());
  const run::GpuClaim claim(gpus, machine);
  for (const auto& warning : {run::power_level_warning(gpus), claim.warning()}) {
    if (warning) notice(*warning);
  }

  // The sampling thread is born with these held back. With no program, this thread waits for one of them.
  sigset_t stops;
  sigset_t earlier;
  sigemptyset(&stops);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&stops, signal);
  pthread_sigmask(SIG_BLOCK, &stops, &earlier);

  std::optional<Sampler> sampler(std::in_place, requests, machine, monitoring.library_dir);
  const bool enable_queues = tell_of_blind_counters(*sampler, has_program);
  Destination destination(monitoring);
  Alarm alarm;
  std::future<bool> sampled = std::async(std::launch::async, [&, waiting = pthread_self()] {
    bool failed = false;
    try {
      sample_until_told(*sampler, monitoring, destination, alarm);
    } catch (const std::exception& error) {
      notice(error.what());
      failed = true;
    }
    sampler.reset();
    if (!has_program) pthread_kill(waiting, SIGHUP);
    return !failed;
  });

  Ending ending;
  try {
    if (int signal = 0; !has_program) {
      sigwait(&stops, &signal);
    } else {
      pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
      ending = run_program(monitoring, machine, enable_queues);
      pthread_sigmask(SIG_BLOCK, &stops, nullptr);
    }
  } catch (const std::exception&) {
    alarm.ring();
    throw;
  }
  alarm.ring();
  return sampled.get() || ending.code != 0 ? ending : Ending{EXIT_FAILURE};
}

}  // namespace aqlprof::monitor
