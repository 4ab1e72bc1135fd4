// The rules, made ready for one GPU: what each needs, and their values for one kernel after another.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "profiler/analysis/rules.h"
#include "profiler/metrics/catalogue.h"
#include "profiler/metrics/evaluator.h"

namespace aqlprof::analysis {

// What rules may know of a launch, after metrics::kDispatchVariables.
inline constexpr std::array<std::string_view, 5> kLaunchVariables = {
    "workgroups", "cus_per_workgroup", "occupancy_limit", "vgprs_over_step", "occupancy_at_step"};
using LaunchValues = std::array<double, metrics::kDispatchVariables.size() + kLaunchVariables.size()>;

// Values by name, which go before any formula of that name.
using Constants = std::map<std::string, double>;

class Program {
 public:
  // A counter or metric that the rules name.
  struct Input {
    std::string name;  // as `run --pmc` takes it
    std::string key;   // as Measurement has it
    uint32_t cell;
  };
  using Needs = std::set<uint32_t>;  // indices into inputs()

  struct Node {
    uint32_t cell = 0;
    bool possible = false;  // on this GPU, if every counter is collected
    Needs needs;            // enough to give it a value
  };

  // Throws std::runtime_error, with file and line, for a cycle, or a name that means nothing on any GPU.
  // The first two arguments must outlive the program.
  Program(const Rules& rules, const metrics::Catalogue& catalogue, Constants constants = {});
  // For rules that are about no GPU, and name only constants and one another. It has no catalogue.
  Program(const Rules& rules, Constants constants);

  const Rules& rules() const { return rules_; }
  const metrics::Catalogue& catalogue() const { return *catalogue_; }
  const std::vector<Input>& inputs() const { return inputs_; }

  // For the rules' own expressions and figures.
  const Node& operator[](const Expression& expression) const { return expressions_.at(&expression); }
  const Node& operator[](const std::string& figure) const { return figures_.at(figure).node; }
  const FigureRule& rule_of(const std::string& figure) const { return *figures_.at(figure).rule; }

  // `measured` has one value for each input, NaN if it was not collected.
  void run(const LaunchValues& launch, std::span<const double> measured);
  double value(const Node& node) const { return cells_[node.cell]; }

 private:
  struct CompiledFigure {
    const FigureRule* rule;
    Node node;
    bool is_open = false;
    bool is_done = false;
  };
  struct Computation {
    metrics::Evaluator evaluator;
    uint32_t cell;
  };

  void compile_rules();
  void add(const Expression& expression);
  void check_figures(const std::vector<std::string>& names, const std::string& origin) const;
  void check_figures(const Sentence& sentence) const;
  Node compile(const Expression& expression);
  Node compile(const metrics::Formula& formula, const std::string& origin);
  Node look_up(const metrics::Reference& reference, const std::string& origin);
  Node figure(CompiledFigure& figure, const std::string& origin);
  std::optional<Node> property(const std::string& name);
  Node new_node(double value, bool possible);

  const Rules& rules_;
  const metrics::Catalogue* catalogue_ = nullptr;
  Constants constants_;
  std::set<std::string> families_;
  std::map<std::string, CompiledFigure> figures_;
  std::map<const Expression*, Node> expressions_;
  std::vector<Input> inputs_;
  std::vector<Computation> computations_;  // each after those that it uses
  std::vector<double> cells_;              // the launch's come first
  size_t depth_ = 0;
};

}  // namespace aqlprof::analysis
