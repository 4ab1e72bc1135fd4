// run_kernel CODE_OBJECT KERNEL GROUPS ITEMS FILE...
// Executes a kernel whose arguments point to the files' contents, and prints what becomes of the last.
#include <fmt/core.h>

#include <deque>
#include <iostream>
#include <stdexcept>

#include "simulator/checks/wait_check.h"
#include "simulator/execute/bare_gpu.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

constexpr uint32_t kStackBytes = 16 << 10;

void run_kernel(const std::vector<std::string>& words) {
  BareGpu gpu(words.at(1));
  std::deque<std::string> files;
  std::vector<uint64_t> arguments;
  for (const std::string& name : std::span(words).subspan(5)) {
    arguments.push_back(gpu.place(files.emplace_back(read_file(name))));
  }
  const auto groups = static_cast<uint32_t>(std::stoul(words[3]));
  const auto items = static_cast<uint32_t>(std::stoul(words[4]));
  sim::execute::Launch launch = gpu.launch(words[2], {groups * items, 1, 1}, {items, 1, 1}, arguments);
  launch.scratch_bytes += kStackBytes;
  sim::checks::WaitCheck waits;  // a compiler leaves out no wait
  if (const auto report = gpu.run(launch, {&waits})) {
    throw std::runtime_error(fmt::format("{}, at {:#x}: {}", report->problem,
                                         static_cast<uint32_t>(report->site.address),
                                         report->site.instruction));
  }
  std::cout << files.back();
}

}  // namespace
}  // namespace aqlprof::test

int main(int count, char** words) try {
  aqlprof::test::run_kernel({words, words + count});
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
