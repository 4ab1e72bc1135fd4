#include "profiler/selftest/selftest.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/descriptor.h"
#include "base/escape.h"
#include "profiler/records/records.h"
#include "profiler/run/gpus.h"
#include "profiler/run/hazards.h"
#include "profiler/selftest/checks.h"
#include "profiler/selftest/known_launch.h"

namespace aqlprof::selftest {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLinesQuoted = 20;

// Later lines of `text` are indented like the first.
void print_row(std::string_view label, const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); label = "") {
    fmt::print("  {:<14}{}\n", label, terminal_text(line));
  }
  std::fflush(stdout);
}

void describe_host(bool simulated) {
  utsname system{};
  uname(&system);
  fmt::print("aqlprof " AQLPROF_VERSION " self-test{}\n", simulated ? ", on a simulated GPU" : "");
  print_row("System", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
  for (const char* variable :
       {"HSA_OVERRIDE_GFX_VERSION", "HSA_CU_MASK", "HSA_TOOLS_LIB", "ROCR_VISIBLE_DEVICES"}) {
    if (const char* value = std::getenv(variable))
      print_row("Variable", fmt::format("{}={}", variable, value));
  }
}

void describe_gpu(const run::Node& gpu) {
  const metrics::Topology topology = gpu.topology();
  fmt::print("\n{}: {}\n", gpu.title(), terminal_text(gpu.product_name));
  print_row("Device",
            fmt::format("id {:#06x}, firmware {}, power level {}", gpu.property("device_id"),
                        gpu.property("fw_version"), gpu.power_level.empty() ? "unknown" : gpu.power_level));
  print_row("Topology",
            fmt::format("XCCs: {}, engines: {}, arrays per engine: {}, CUs: {}", topology.xcc_count,
                        topology.se_count, topology.arrays_per_se, topology.cu_count));
}

// One run of the known launch.
struct Attempt {
  Ending ending;
  std::string runtime;
  std::string output;  // its first lines

  bool interrupted() const {
    return ending.signal == SIGINT || ending.signal == SIGTERM || ending.signal == SIGHUP ||
           ending.signal == SIGQUIT;
  }

  std::string failure() const {
    if (ending.signal == SIGALRM) return fmt::format("the launch did not end in {} s", kPatienceSeconds);
    if (ending.signal != 0) return fmt::format("the launch died: {}", strsignal(ending.signal));
    return fmt::format("the launch exited with code {}", ending.code);
  }

  void read_output(const fs::path& file) {
    std::ifstream lines(file);
    size_t quoted = 0;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(kRuntimeLabel)) {
        runtime = line.substr(kRuntimeLabel.size());
      } else if (++quoted <= kLinesQuoted) {
        output += "\n> " + line;
      }
    }
  }
};

Finding judge(const Check& check, const run::Node& gpu, const Attempt& attempt, const fs::path& records) {
  if (attempt.ending.code != 0) return {false, attempt.failure()};
  const records::Tally tally = records::tally_records(records);
  if (!tally.errors.empty()) return {false, tally.errors.front()};
  if (tally.attached == 0) return {false, "the tool never attached to the HSA runtime"};
  try {
    return check.judge(gpu, records);
  } catch (const std::exception& error) {
    return {false, error.what()};
  }
}

class Tester {
 public:
  Tester(const run::Machine& machine, fs::path library_dir)
      : machine_(machine), library_dir_(std::move(library_dir)) {
    std::string name = fs::absolute(fs::temp_directory_path()) / "aqlprof-selftest-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot create " + name);
    }
    folder_ = name;
  }

  ~Tester() {
    std::error_code ignored;
    if (failed_ == 0 || interruption_) fs::remove_all(folder_, ignored);
  }

  Tester(const Tester&) = delete;
  Tester& operator=(const Tester&) = delete;

  Ending test(const std::vector<run::Node>& gpus) {
    describe_host(machine_.simulated());
    for (const run::Node& gpu : gpus) {
      describe_gpu(gpu);
      const std::string obstacle = gpu.visible ? gpu.refusal() : "ROCR_VISIBLE_DEVICES hides it";
      if (obstacle.empty()) {
        ++(passes(gpu) ? passed_ : failed_);
      } else {
        print_row("Not tested", obstacle);
      }
      if (interruption_) return *interruption_;
    }
    print_verdict(gpus.size());
    return {passed_ > 0 && failed_ == 0 ? EXIT_SUCCESS : EXIT_FAILURE};
  }

 private:
  bool passes(const run::Node& gpu) {
    const run::GpuClaim claim({gpu}, machine_);
    bool passed = true;
    bool usable = true;
    for (const Check& check : kChecks) {
      if (!usable) {
        print_row(check.title, "not run");
        continue;
      }
      if (check.needs_execution && machine_.simulated() && !machine_.executes_kernels()) {
        print_row(check.title, "not run: the simulator needs --execute for this");
        continue;
      }
      const fs::path records =
          folder_ / fmt::format("gpu{}-check{}", gpu.type_index, &check - kChecks.data() + 1);
      const Attempt attempt = launch(gpu, check, records);
      if (attempt.interrupted()) {
        interruption_ = attempt.ending;
        return false;
      }
      if (&check == kChecks.data()) print_row("Runtime", attempt.runtime);
      const Finding finding = judge(check, gpu, attempt, records);
      if (check.is_absent != nullptr && attempt.ending.code == 0 && check.is_absent(records)) {
        print_row(check.title, "not available: " + finding.text);
        continue;
      }
      print_row(check.title,
                finding.passed ? "ok: " + finding.text : "FAILED: " + finding.text + attempt.output);
      passed = passed && finding.passed;
      // A GPU that has just hung or faulted is best left alone.
      usable = attempt.ending.code == 0;
    }
    for (const auto& hazard : {run::power_level_warning({gpu}), claim.warning()}) {
      if (hazard && !passed) print_row("Note", *hazard);
    }
    return passed;
  }

  Attempt launch(const run::Node& gpu, const Check& check, const fs::path& records) const {
    fs::create_directory(records);
    records::write_job(records / "job",
                       {.records = records, .gpus = {check.job(gpu)}, .trace_prefix = records / "trace"});
    Environment environment = machine_.environment();
    records::attach_tool(environment, library_dir_, records / "job");

    Attempt attempt;
    const fs::path log = records / "output.txt";
    {
      const Descriptor file(open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666),
                            "cannot keep the launch's output");
      const Redirection out(STDOUT_FILENO, file);
      const Redirection err(STDERR_FILENO, file);
      attempt.ending = machine_.run(
          {library_dir_ / "aqlprof" / "aqlprof-known-launch", std::to_string(gpu.logical_node_id),
           std::to_string(generation(gpu)), check.needs_execution ? "instructions" : "sleep"},
          environment);
    }
    attempt.read_output(log);
    return attempt;
  }

  void print_verdict(size_t gpus) const {
    const char* word = failed_ > 0 ? "FAIL" : passed_ > 0 ? "PASS" : "NOT TESTED";
    fmt::print("\nVerdict: {} ({} passed, {} failed, {} not tested)", word, passed_, failed_,
               gpus - passed_ - failed_);
    fmt::print("{}\n", machine_.simulated() ? " on a simulated GPU, which says nothing about hardware" : "");
    if (failed_ > 0) fmt::print("The raw counts and traces are in {}, for a bug report.\n", folder_.string());
  }

  const run::Machine& machine_;
  fs::path library_dir_;
  fs::path folder_;
  size_t passed_ = 0;  // GPUs
  size_t failed_ = 0;
  std::optional<Ending> interruption_;
};

}  // namespace

Ending test_gpus(const run::Machine& machine, const fs::path& library_dir) {
  std::vector<run::Node> gpus = run::find_nodes(machine);
  std::erase_if(gpus, [](const run::Node& node) { return !node.is_gpu; });
  if (gpus.empty()) throw std::runtime_error(run::why_no_gpu());
  return Tester(machine, library_dir).test(gpus);
}

}  // namespace aqlprof::selftest
