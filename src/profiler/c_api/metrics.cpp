#include "aqlprof/metrics.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/c_api/agent.h"
#include "profiler/c_api/guard.h"
#include "profiler/metrics/evaluator.h"
#include "profiler/metrics/library_event.h"
#include "profiler/metrics/planner.h"

namespace aqlprof::capi {
namespace {

template <class Record>
const Record* record_at(const std::vector<Record>& records, size_t index) {
  return index < records.size() ? &records[index] : nullptr;
}

metrics::Topology supported_topology(std::string_view gpu) {
  try {
    return metrics::typical_topology(gpu);
  } catch (const std::runtime_error& error) {
    throw std::invalid_argument(error.what());
  }
}

metrics::Topology topology_of(const char* gpu, const aqlprof_topology_t* given) {
  metrics::Topology topology = supported_topology(gpu);
  if (given == nullptr) return topology;
  topology = {topology.target, given->xccs, given->engines, given->compute_units, given->arrays_per_engine};
  for (const auto& [name, value] : required_list(given->properties, given->property_count, "properties")) {
    topology.properties[lower_case(required(name, "a property's name"))] = value;
  }
  return topology;
}

std::vector<metrics::Sample> layout_of(const metrics::Plan& plan, aqlprofile_agent_handle_t agent) {
  std::vector<metrics::Sample> layout;
  for (uint32_t pass = 0; pass < plan.passes.size(); ++pass) {
    for (const metrics::Sample& sample :
         metrics::CounterBlocks::samples_on(agent.handle, plan.passes[pass].events)) {
      layout.push_back({sample.event, sample.place, pass});
    }
  }
  return layout;
}

}  // namespace
}  // namespace aqlprof::capi

namespace metrics = aqlprof::metrics;

struct aqlprof_catalogue_t {
  aqlprof_catalogue_t(const metrics::Topology& topology, const std::vector<std::string>& files)
      : catalogue(topology, metrics::read_definition_files(files)) {
    for (const auto& [name, each] : catalogue.definitions()) {
      records.push_back({name.c_str(), each.unit.c_str(), each.description.c_str(),
                         each.is_metric() ? each.formula.c_str() : nullptr,
                         each.is_metric() ? nullptr : each.block.c_str(), each.event});
    }
  }

  const aqlprof_definition_t& find(std::string_view name) const {
    const metrics::Definition* found = catalogue.find(name);
    if (found == nullptr) throw metrics::UnknownName(catalogue.explain_unknown(name));
    return *std::partition_point(records.begin(), records.end(), [&](const aqlprof_definition_t& record) {
      return record.name < found->name;
    });
  }

  const metrics::Catalogue catalogue;
  std::vector<aqlprof_definition_t> records;
};

struct aqlprof_plan_t {
  aqlprof_plan_t(const metrics::Catalogue& catalogue, const std::vector<std::string>& names)
      : agent{catalogue.gpu().agent()},
        quantities(catalogue.resolve_each(names)),
        plan(metrics::plan_passes(catalogue, quantities)) {
    for (const metrics::Quantity& each : quantities) {
      quantity_records.push_back({each.name.c_str(), each.unit.c_str(), each.description.c_str(), -1,
                                  each.caveats.empty() ? "" : each.caveats[0].c_str()});
    }
    for (const metrics::Pass& pass : plan.passes) {
      for (const size_t index : pass.quantities) {
        quantity_records[index].pass = static_cast<int32_t>(pass_records.size());
      }
      std::vector<aqlprofile_pmc_event_t>& list = events.emplace_back(pass.events.size());
      std::transform(pass.events.begin(), pass.events.end(), list.begin(), metrics::library_event);
      pass_records.push_back({{agent, list.data(), static_cast<uint32_t>(list.size())}});
    }
  }

  const aqlprofile_agent_handle_t agent;
  const std::vector<metrics::Quantity> quantities;
  const metrics::Plan plan;
  std::vector<std::vector<aqlprofile_pmc_event_t>> events;
  std::vector<aqlprof_pass_t> pass_records;
  std::vector<aqlprof_quantity_t> quantity_records;
};

struct aqlprof_evaluator_t {
  aqlprof_evaluator_t(std::span<const metrics::Quantity> quantities, std::span<const metrics::Sample> layout)
      : evaluator(quantities, layout), sample_count(layout.size()) {
    dispatch.fill(metrics::kUndefined);
    for (size_t i = 0; i < quantities.size(); ++i) {
      std::vector<aqlprof_place_t>& list = places.emplace_back();
      for (const metrics::Coordinates& place : evaluator.places(i)) {
        list.push_back(std::bit_cast<aqlprof_place_t>(place));
      }
      results.push_back({evaluator.total(i), list.size(), evaluator.values(i).data(), list.data()});
    }
  }

  void evaluate(std::span<const uint64_t> samples) {
    evaluator.evaluate(samples, dispatch);
    for (size_t i = 0; i < results.size(); ++i) results[i].total = evaluator.total(i);
  }

  void set_dispatch(std::span<const aqlprof_property_t> properties) {
    const auto& names = metrics::kDispatchVariables;
    dispatch.fill(metrics::kUndefined);
    for (const auto& [name, value] : properties) {
      const auto* found =
          std::find(names.begin(), names.end(), aqlprof::capi::required(name, "a property's name"));
      if (found == names.end())
        throw std::invalid_argument(aqlprof::in_quotes(name) + " is no property of a dispatch");
      dispatch[found - names.begin()] = value;
    }
  }

  metrics::Evaluator evaluator;
  metrics::DispatchValues dispatch;
  const size_t sample_count;
  std::vector<std::vector<aqlprof_place_t>> places;
  std::vector<aqlprof_result_t> results;
};

using aqlprof::capi::guard;
using aqlprof::capi::record_at;
using aqlprof::capi::required;
using aqlprof::capi::required_strings;

aqlprof_status_t aqlprof_catalogue_create(const char* gpu, const aqlprof_topology_t* topology,
                                          const char* const* files, size_t file_count,
                                          aqlprof_catalogue_t** catalogue) {
  return guard([&] {
    *required(catalogue, "catalogue") = nullptr;
    *catalogue = new aqlprof_catalogue_t(aqlprof::capi::topology_of(required(gpu, "gpu"), topology),
                                         required_strings(files, file_count, "files"));
  });
}

aqlprof_status_t aqlprof_catalogue_create_for_agent(hsa_agent_t agent, const char* const* files,
                                                    size_t file_count, aqlprof_catalogue_t** catalogue) {
  return guard([&] {
    *required(catalogue, "catalogue") = nullptr;
    const metrics::Topology topology = aqlprof::capi::topology_of_agent(agent);
    aqlprof::capi::supported_topology(topology.target);
    *catalogue = new aqlprof_catalogue_t(topology, required_strings(files, file_count, "files"));
  });
}

void aqlprof_catalogue_destroy(aqlprof_catalogue_t* catalogue) { delete catalogue; }

const aqlprof_definition_t* aqlprof_catalogue_at(const aqlprof_catalogue_t* catalogue, size_t index) {
  return catalogue == nullptr ? nullptr : record_at(catalogue->records, index);
}

aqlprof_status_t aqlprof_catalogue_find(const aqlprof_catalogue_t* catalogue, const char* name,
                                        const aqlprof_definition_t** definition) {
  return guard([&] {
    *required(definition, "definition") = nullptr;
    *definition = &required(catalogue, "catalogue")->find(required(name, "name"));
  });
}

aqlprof_status_t aqlprof_plan_create(const aqlprof_catalogue_t* catalogue, const char* const* names,
                                     size_t name_count, aqlprof_plan_t** plan) {
  return guard([&] {
    *required(plan, "plan") = nullptr;
    *plan = new aqlprof_plan_t(required(catalogue, "catalogue")->catalogue,
                               required_strings(names, name_count, "names"));
  });
}

void aqlprof_plan_destroy(aqlprof_plan_t* plan) { delete plan; }

const aqlprof_pass_t* aqlprof_plan_pass_at(const aqlprof_plan_t* plan, size_t index) {
  return plan == nullptr ? nullptr : record_at(plan->pass_records, index);
}

const aqlprof_quantity_t* aqlprof_plan_quantity_at(const aqlprof_plan_t* plan, size_t index) {
  return plan == nullptr ? nullptr : record_at(plan->quantity_records, index);
}

aqlprof_status_t aqlprof_evaluator_create(const aqlprof_plan_t* plan, const aqlprofile_agent_handle_t* agent,
                                          aqlprof_evaluator_t** evaluator) {
  return guard([&] {
    *required(evaluator, "evaluator") = nullptr;
    required(plan, "plan");
    *evaluator = new aqlprof_evaluator_t(
        plan->quantities, aqlprof::capi::layout_of(plan->plan, agent == nullptr ? plan->agent : *agent));
  });
}

void aqlprof_evaluator_destroy(aqlprof_evaluator_t* evaluator) { delete evaluator; }

size_t aqlprof_evaluator_sample_count(const aqlprof_evaluator_t* evaluator) {
  return evaluator == nullptr ? 0 : evaluator->sample_count;
}

aqlprof_status_t aqlprof_evaluator_set_dispatch(aqlprof_evaluator_t* evaluator,
                                                const aqlprof_property_t* properties, size_t property_count) {
  return guard([&] {
    required(evaluator, "evaluator")
        ->set_dispatch(aqlprof::capi::required_list(properties, property_count, "properties"));
  });
}

aqlprof_status_t aqlprof_evaluate(aqlprof_evaluator_t* evaluator, const uint64_t* samples,
                                  size_t sample_count) {
  return guard([&] {
    required(evaluator, "evaluator")
        ->evaluate(aqlprof::capi::required_list(samples, sample_count, "samples"));
  });
}

const aqlprof_result_t* aqlprof_evaluator_result_at(const aqlprof_evaluator_t* evaluator, size_t index) {
  return evaluator == nullptr ? nullptr : record_at(evaluator->results, index);
}
