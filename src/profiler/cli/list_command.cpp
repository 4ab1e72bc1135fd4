#include <cstdio>
#include <memory>

#include "profiler/cli/catalogue_options.h"

namespace aqlprof::cli {
namespace {

struct ListOptions : CatalogueOptions {
  std::vector<std::string> patterns;
};

void list_names(const ListOptions& options) {
  const auto extra = metrics::read_definition_files(options.definition_files);
  std::vector<metrics::Catalogue> catalogues;
  for (const metrics::Topology& topology : options.topologies()) catalogues.emplace_back(topology, extra);
  if (catalogues.empty()) {
    for (const std::string& target : metrics::supported_targets()) {
      catalogues.emplace_back(metrics::typical_topology(target), extra);
    }
    std::fputs("aqlprof: no supported GPU here, so this covers every target; --gpu chooses one\n", stderr);
  }
  const analysis::Rules rules = analysis::read_rules(options.rule_files);
  std::vector<metrics::NamedSet> sets;
  for (const metrics::Catalogue& catalogue : catalogues) {
    for (metrics::NamedSet& set : analysis::describe_sets({rules, catalogue})) sets.push_back(std::move(set));
  }
  const metrics::Listing listing =
      metrics::list_catalogues(catalogues, sets, options.patterns, options.format());
  std::fputs(listing.text.c_str(), stdout);
  std::fflush(stdout);
  for (const std::string& failure : listing.failures) notice(failure);
  if (!listing.failures.empty()) throw CLI::RuntimeError(1);
}

}  // namespace

void list_all_names(const CatalogueOptions& options) { list_names({options}); }

void add_list_command(CLI::App& app) {
  const auto options = std::make_shared<ListOptions>();
  CLI::App* command = app.add_subcommand("list", "List counters, metrics, blocks and sets");
  options->add_to(*command);
  command->add_option("PATTERN", options->patterns, "Part of a name, or a whole name with * and ?")
      ->delimiter(',');
  command->callback([options] { list_names(*options); });
}

}  // namespace aqlprof::cli
