#include <cstdio>
#include <memory>

#include "profiler/cli/catalogue_options.h"

namespace aqlprof::cli {
namespace {

struct PlanOptions : CatalogueOptions {
  std::vector<std::string> names;
  std::vector<std::string> sets;
};

void show_plan(const PlanOptions& options) {
  const std::vector<metrics::Topology> topologies = options.topologies();
  if (topologies.size() != 1) {
    throw std::runtime_error(std::string(topologies.empty() ? "no supported GPU" : "several kinds of GPU") +
                             " here: name a target, as in --gpu gfx90a");
  }
  const metrics::Catalogue catalogue(topologies[0], metrics::read_definition_files(options.definition_files));
  std::vector<std::string> names;
  for (const std::string& request : metrics::split_requests(options.names)) {
    for (std::string& name : catalogue.expand(request)) names.push_back(std::move(name));
  }
  for (const std::string& set : options.sets) {
    const analysis::Rules rules = analysis::read_rules(options.rule_files);
    for (std::string& name : analysis::counters_of_set({rules, catalogue}, set))
      names.push_back(std::move(name));
  }
  const auto quantities = catalogue.resolve_all(names);
  for (const metrics::Quantity& quantity : quantities) {
    for (const std::string& caveat : quantity.caveats) notice(caveat);
  }
  if (quantities.empty()) throw std::runtime_error("name at least one counter or metric");
  const metrics::Plan plan = metrics::plan_passes(catalogue, quantities);
  std::fputs(metrics::list_plan(catalogue, quantities, plan, options.format()).c_str(), stdout);
}

}  // namespace

void add_plan_command(CLI::App& app) {
  const auto options = std::make_shared<PlanOptions>();
  CLI::App* command = app.add_subcommand("plan", "Show how counters and metrics split into passes");
  options->add_to(*command);
  command->add_option("NAME", options->names, "Such as SQ_WAVES, FETCH_SIZE, TCC_HIT[3] or SQ:4");
  add_value(*command, "--set", options->sets, "NAME", "The counters of a set, such as overview")
      ->delimiter(',');
  command->callback([options] {
    if (options->names.empty() && options->sets.empty()) throw CLI::RequiredError("NAME or --set");
    show_plan(*options);
  });
}

}  // namespace aqlprof::cli
