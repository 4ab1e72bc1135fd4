// Prints the tables of docs/instructions.md: which of LLVM's opcodes the simulator executes.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "simulator/coverage/opcodes.h"
#include "simulator/execute/operation.h"

namespace aqlprof::test {
namespace {

const std::vector<std::string> kFamilies = {"gfx900",  "gfx906",  "gfx908",  "gfx90a",  "gfx942", "gfx950",
                                            "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"};

struct Group {
  std::string name;
  std::vector<std::string_view> marks;  // one that starts with ^ must start the name
};

// An opcode belongs to the first that fits. Those with no name are for images and graphics.
const Group kGroups[] = {
    {"", {"^image_", "^exp", "^v_interp", "^lds_", "^ds_param", "^ds_direct", "^ds_bvh", "_gs_reg_"}},
    {"Matrix", {"mfma", "wmma"}},
    {"Vector", {"^v_"}},
    {"Scalar memory",
     {"^s_load", "^s_store", "^s_buffer", "^s_atomic", "^s_scratch", "^s_dcache", "^s_prefetch"}},
    {"Scalar", {"^s_"}},
    {"LDS", {"^ds_"}},
    {"Buffer", {"buffer_"}},
    {"Flat", {"^"}},
};

const Group& group_of(const std::string& mnemonic) {
  return *std::ranges::find_if(kGroups, [name = '^' + mnemonic](const Group& group) {
    return std::ranges::any_of(group.marks, [&](auto mark) { return name.find(mark) != std::string::npos; });
  });
}

bool executes(const Specimen& specimen, const std::string& target, uint32_t wave_size) try {
  sim::execute::operation_of({.size = specimen.size, .text = specimen.text}, specimen.first_word,
                             sim::execute::Architecture(target), wave_size);
  return true;
} catch (const std::logic_error&) {
  return false;
}

void print_tables() {
  std::string heading = "| Target |", rule = "|---|";
  for (const Group& group : std::span(kGroups).subspan(1)) heading += " " + group.name + " |", rule += "---|";
  fmt::print("{}\n{}\n", heading, rule);

  std::map<std::string, std::vector<std::string>> lacking;  // the targets, by mnemonic
  for (const std::string& target : kFamilies) {
    const uint32_t wave_size = target.starts_with("gfx9") ? 64 : 32;
    std::map<const Group*, std::pair<int, int>> counts;
    for (const auto& [mnemonic, specimens] : opcodes_of(target, wave_size)) {
      const Group& group = group_of(mnemonic);
      if (group.name.empty()) continue;
      const bool runs =
          std::ranges::any_of(specimens, [&](auto& each) { return executes(each, target, wave_size); });
      counts[&group].first += runs ? 1 : 0;
      ++counts[&group].second;
      if (!runs) lacking[mnemonic].push_back(target);
    }
    fmt::print("| {} |", target);
    for (const Group& group : std::span(kGroups).subspan(1)) {
      const auto [running, all] = counts[&group];
      fmt::print(" {} |", all == 0         ? "none"
                          : running == all ? fmt::format("all {}", all)
                                           : fmt::format("{} of {}", running, all));
    }
    fmt::print("\n");
  }

  std::map<std::vector<std::string>, std::vector<std::string>> by_targets;
  for (const auto& [mnemonic, targets] : lacking) by_targets[targets].push_back(mnemonic);
  fmt::print("\n| Targets | Opcodes that stop a run |\n|---|---|\n");
  for (const auto& [targets, mnemonics] : by_targets) {
    fmt::print("| {} | `{}` |\n", fmt::join(targets, ", "), fmt::join(mnemonics, "` `"));
  }
}

}  // namespace
}  // namespace aqlprof::test

int main() { aqlprof::test::print_tables(); }
