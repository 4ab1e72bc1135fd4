#include "profiler/run/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <stdexcept>

#include "profiler/analysis/sets.h"
#include "profiler/metrics/planner.h"
#include "profiler/run/spm_passes.h"
#include "profiler/run/trace_parameters.h"
#include "simulator/launch/provenance.h"

namespace aqlprof::run {
namespace {

using Names = std::vector<std::string>;

template <typename Item>
bool holds(const std::vector<Item>& list, const Item& item) {
  return std::ranges::find(list, item) != list.end();
}

void add_if_new(Names& names, const std::string& name) {
  if (!holds(names, name)) names.push_back(name);
}

std::string abridged(const Names& names) {
  constexpr size_t kShown = 6;
  if (names.size() <= kShown) return fmt::to_string(fmt::join(names, " "));
  return fmt::format("{} and {} more", fmt::join(names.begin(), names.begin() + kShown - 1, " "),
                     names.size() - kShown + 1);
}

class Scheduler {
 public:
  Scheduler(const Request& request, const std::vector<Node>& nodes, const Machine& machine)
      : nodes_(nodes), rule_files_(request.rule_files) {
    results::Run& run = schedule_.run;
    run.simulated = machine.simulated();
    run.executed = machine.executes_kernels();
    run.agents.assign(nodes.begin(), nodes.end());
    run.definitions = metrics::read_definition_files(request.definition_files);
    run.name_form = request.name_form;
    run.agent_index = request.agent_index;
    choose_gpus();
    for (const Collection& collection : request.collections) add(collection);
    run.passes = schedule_.passes.size();
    share_host_tracing(request.host);
    for (const ScheduledGpu& gpu : gpus_) {
      check_as_reported(gpu);
      if (run.simulated) note_origins(gpu);
    }
  }

  Schedule take() { return std::move(schedule_); }

 private:
  struct ScheduledGpu {
    const Node* node;
    metrics::Catalogue catalogue;
  };

  // One of an agent's requests, as it was planned.
  struct Planned {
    const CounterRequest* request;
    std::vector<metrics::Counter> inputs;
  };

  // What one GPU is to measure of a list of requests.
  struct Share {
    const ScheduledGpu* gpu;
    std::vector<metrics::Quantity> quantities;
  };

  // A hidden GPU is prepared too if it is like a visible one, since a wrapper script may choose anew.
  void choose_gpus() {
    Names refusals;
    for (const Node& node : nodes_) {
      if (!node.is_gpu) continue;
      const bool wanted = std::ranges::any_of(
          nodes_, [&](const Node& other) { return other.visible && other.name == node.name; });
      if (!wanted) continue;
      const std::string refusal = node.refusal();
      idle_gpus_.push_back({.node = node.logical_node_id, .left_alone = refusal});
      if (refusal.empty()) {
        idle_gpus_.back().topology = node.topology();
        idle_gpus_.back().gpu_id = static_cast<uint32_t>(node.property("gpu_id"));
        gpus_.push_back({&node, metrics::Catalogue(node.topology(), schedule_.run.definitions)});
      } else if (node.visible) {
        refusals.push_back(
            fmt::format("{} is not supported, and is not profiled: {}", node.title(), refusal));
      }
    }
    if (gpus_.empty()) {
      throw std::runtime_error(refusals.empty() ? "ROCR_VISIBLE_DEVICES hides every GPU; see `aqlprof gpus`"
                                                : fmt::to_string(fmt::join(refusals, "\naqlprof: ")));
    }
    schedule_.notices = refusals;
  }

  void check_gpu_number(uint32_t number, const std::string& origin) const {
    if (std::ranges::none_of(gpus_,
                             [&](const ScheduledGpu& gpu) { return gpu.node->type_index == number; })) {
      throw std::runtime_error(fmt::format(
          "{}: there is no GPU {} to profile; `aqlprof gpus` shows their numbers", origin, number));
    }
  }

  static bool chosen(const ScheduledGpu& gpu, const std::vector<uint32_t>& numbers) {
    return numbers.empty() || holds(numbers, gpu.node->type_index);
  }

  // The report takes the names of all collections as one list. That has a limit too, and an accumulator in it
  // belongs to the counter before it.
  void check_as_reported(const ScheduledGpu& gpu) {
    const std::vector<metrics::Quantity> reported = gpu.catalogue.resolve_each(agent_of(gpu).requests);
    for (size_t i = 0; i < reported.size(); ++i) {
      const auto& [request, inputs] = planned_[&gpu][i];
      const std::string what = request->origin + ": " + request->name;
      if (reported[i].inputs != inputs) {
        add_if_new(schedule_.notices,
                   what + " gives no row: in its own list, it must follow the counter that it is to add up");
      } else if (reported[i].name != gpu.catalogue.resolve(request->name).name) {
        add_if_new(
            schedule_.notices,
            fmt::format("{} is called {} in the results, where its own name stands for another counter's sum",
                        what, reported[i].name));
      }
    }
  }

  // The first pass records the host. In the others, pauses and new names must still apply alike.
  void share_host_tracing(records::HostJob host) {
    for (ScheduledPass& pass : schedule_.passes) {
      pass.job.host = host;
      host.streams = host.any();
      host.domains.clear();
      host.copies = host.allocations = false;
    }
  }

  void note_origins(const ScheduledGpu& gpu) {
    for (const Planned& planned : planned_[&gpu]) {
      for (const metrics::Counter& input : planned.inputs) {
        const std::string& block = gpu.catalogue.gpu().block(input.block).name;
        agent_of(gpu).origins[fmt::format("{}:{}", block, input.id)] =
            sim::name_of(sim::provenance_of(gpu.node->name, block, input.id, schedule_.run.executed));
      }
    }
  }

  void add(const Collection& collection) {
    for (const uint32_t number : collection.gpus) check_gpu_number(number, "gpu");
    if (collection.trace) {
      add_trace(collection);
    } else if (collection.spm) {
      add_spm(collection);
    } else if (!collection.groups.empty()) {
      add_groups(collection);
    } else {
      add_counters(collection);
    }
  }

  ScheduledPass& new_pass(const Collection& collection) {
    return schedule_.passes.emplace_back(
        ScheduledPass{.job = {.gpus = idle_gpus_, .filter = collection.filter}, .choice = collection.choice});
  }

  results::Agent& agent_of(const ScheduledGpu& gpu) { return schedule_.run.agents[gpu.node - nodes_.data()]; }

  static records::GpuJob& job_of(ScheduledPass& pass, const ScheduledGpu& gpu) {
    return *std::ranges::find(pass.job.gpus, gpu.node->logical_node_id, &records::GpuJob::node);
  }

  void add_counters(const Collection& collection) {
    const size_t first = schedule_.passes.size();
    std::vector<Names> contents(1);
    new_pass(collection);
    for (const Share& share : share_out(collection.counters, collection.gpus)) {
      const metrics::Plan plan = metrics::plan_passes(share.gpu->catalogue, share.quantities);
      for (size_t i = 0; i < plan.passes.size(); ++i) {
        if (i == contents.size()) new_pass(collection);
        contents.resize(std::max(contents.size(), i + 1));
        ScheduledPass& pass = schedule_.passes[first + i];
        pass.counts = true;
        job_of(pass, *share.gpu).mode = records::Counting{{plan.passes[i].events}};
        for (const size_t index : plan.passes[i].quantities)
          add_if_new(contents[i], share.quantities[index].name);
      }
      for (const size_t index : plan.split) {
        add_if_new(schedule_.notices, share.quantities[index].name + " is too large for one pass, so it " +
                                          "combines counts from several runs of the program");
      }
    }
    for (size_t i = 0; i < contents.size(); ++i) {
      ScheduledPass& pass = schedule_.passes[first + i];
      pass.content = !contents[i].empty() ? abridged(contents[i])
                     : pass.counts        ? "part of a metric"
                                          : "times";
    }
  }

  void add_groups(const Collection& collection) {
    ScheduledPass& pass = new_pass(collection);
    pass.job.group_interval = collection.group_interval;
    pass.counts = true;
    pass.content = fmt::format("{} groups in turn", collection.groups.size());
    for (const std::vector<CounterRequest>& group : collection.groups) {
      for (const Share& share : share_out(group, collection.gpus)) {
        const metrics::Plan plan = metrics::plan_passes(share.gpu->catalogue, share.quantities);
        if (plan.passes.size() > 1) {
          throw std::runtime_error(fmt::format("{}: this group needs {} passes on {}; split it, or use `pmc`",
                                               group[0].origin, plan.passes.size(),
                                               share.gpu->node->title()));
        }
        // A group that needs no counter takes its turn too.
        records::Mode& mode = job_of(pass, *share.gpu).mode;
        if (!std::holds_alternative<records::Counting>(mode)) mode = records::Counting();
        std::get<records::Counting>(mode).groups.push_back(plan.passes.empty() ? std::vector<metrics::Event>()
                                                                               : plan.passes[0].events);
      }
    }
  }

  void add_trace(const Collection& collection) {
    const TraceRequest& trace = *collection.trace;
    for (const uint32_t number : trace.gpus) check_gpu_number(number, "--att-gpu-index");
    ScheduledPass& pass = new_pass(collection);
    pass.job.serialise_all = trace.serialise_all;
    pass.content = "thread trace";
    Names refusals;
    for (const ScheduledGpu& gpu : gpus_) {
      if (!chosen(gpu, collection.gpus) || !chosen(gpu, trace.gpus)) continue;
      try {
        job_of(pass, gpu).mode =
            records::Tracing{trace_parameters(trace, *gpu.node, gpu.catalogue), trace.consecutive_kernels};
        pass.traces = true;
        if (!trace.counters.empty() && gpu.node->is_rdna()) {
          refusals.push_back("only gfx9 can put counters inside a trace, so they are left out on " +
                             gpu.node->title());
        }
      } catch (const std::runtime_error& error) {
        refusals.push_back(fmt::format("cannot trace {}: {}", gpu.node->title(), error.what()));
      }
    }
    if (!pass.traces)
      throw std::runtime_error(refusals.empty() ? "the filters leave no GPU to trace" : refusals[0]);
    for (const std::string& refusal : refusals) add_if_new(schedule_.notices, refusal);
  }

  void add_spm(const Collection& collection) {
    const size_t first = schedule_.passes.size();
    Names refusals;
    for (const ScheduledGpu& gpu : gpus_) {
      if (!chosen(gpu, collection.gpus)) continue;
      try {
        size_t pass = first;
        for (const auto& streaming : spm_passes(*collection.spm, gpu.node->type_index, gpu.catalogue)) {
          if (pass == schedule_.passes.size()) new_pass(collection).content = "streamed counters";
          job_of(schedule_.passes[pass++], gpu).mode = streaming;
        }
      } catch (const std::runtime_error& error) {
        refusals.push_back(fmt::format("cannot stream on {}: {}", gpu.node->title(), error.what()));
      }
    }
    if (schedule_.passes.size() == first)
      throw std::runtime_error(refusals.empty() ? "the filters leave no GPU to stream on" : refusals[0]);
    for (const std::string& refusal : refusals) add_if_new(schedule_.notices, refusal);
  }

  // Adds the name to the list of each GPU that has it. That only some do costs a notice. If none does, says
  // why.
  std::optional<std::string> assign(
      const CounterRequest& request,
      std::map<const ScheduledGpu*, std::vector<const CounterRequest*>>& lists) {
    if (request.gpu) check_gpu_number(*request.gpu, request.name);
    Names lacking;
    std::string reason = request.name + " is for a GPU that `gpu` leaves out";
    bool found = false;
    for (auto& [gpu, names] : lists) {
      if (request.gpu && request.gpu != gpu->node->type_index) continue;
      try {
        gpu->catalogue.resolve(request.name);
        names.push_back(&request);
        found = true;
      } catch (const metrics::UnknownName& error) {
        if (lacking.empty()) reason = error.what();
        lacking.push_back(gpu->node->title());
      }
    }
    if (!found) return reason;
    if (lacking.empty()) return std::nullopt;
    add_if_new(schedule_.notices, fmt::format("{} is not available on {}, and is collected elsewhere only",
                                              request.name, fmt::join(lacking, ", ")));
    return std::nullopt;
  }

  // A set or a pattern stands for each GPU's own names. It is a mistake if no GPU has any.
  void spell_out(const CounterRequest& request, const std::vector<uint32_t>& only,
                 std::vector<CounterRequest>& spelt) const {
    const size_t before = spelt.size();
    std::string reason = request.name + " is for a GPU that is left out";
    for (const ScheduledGpu& gpu : gpus_) {
      if (!chosen(gpu, only) || (request.gpu && request.gpu != gpu.node->type_index)) continue;
      try {
        const Names names =
            request.is_set
                ? analysis::counters_of_set({analysis::read_rules(rule_files_), gpu.catalogue}, request.name)
                : gpu.catalogue.expand(request.name);
        if (!request.is_set && names == Names{request.name}) {
          spelt.resize(before);
          return spelt.push_back(request);
        }
        for (const std::string& name : names)
          spelt.push_back({name, gpu.node->type_index, request.origin, request.job});
      } catch (const metrics::UnknownName& error) {
        reason = error.what();
      }
    }
    if (spelt.size() == before) throw std::runtime_error(request.origin + ": " + reason);
  }

  std::vector<Share> share_out(const std::vector<CounterRequest>& written,
                               const std::vector<uint32_t>& only) {
    std::vector<CounterRequest>& requests = spelt_out_.emplace_back();
    for (const CounterRequest& request : written) {
      request.is_set || metrics::has_wildcard(request.name) ? spell_out(request, only, requests)
                                                            : requests.push_back(request);
      if (std::max(written.size(), requests.size() / gpus_.size()) <= metrics::kMaxRequests) continue;
      throw std::runtime_error(
          fmt::format("{}: {} names are more than the limit of {}", written.back().origin,
                      std::max(written.size(), requests.size() / gpus_.size()), metrics::kMaxRequests));
    }
    std::map<const ScheduledGpu*, std::vector<const CounterRequest*>> lists;
    for (const ScheduledGpu& gpu : gpus_) {
      if (chosen(gpu, only)) lists[&gpu];
    }
    // As in rocprofv3, a job goes on without a name that no GPU has. One that is left with none is a mistake.
    Names errors;
    for (auto first = requests.begin(); first != requests.end() && errors.size() < kMostErrors;) {
      const auto end =
          std::find_if(first, requests.end(), [&](auto& other) { return other.job != first->job; });
      Names unknown;
      for (auto request = first; request != end; ++request) {
        try {
          if (const auto reason = assign(*request, lists))
            unknown.push_back(request->origin + ": " + *reason);
        } catch (const std::runtime_error& error) {
          errors.push_back(request->origin + ": " + error.what());
        }
      }
      const bool none_left = std::ssize(unknown) == end - first;
      for (const std::string& line : unknown) {
        none_left ? errors.push_back(line) : add_if_new(schedule_.notices, "warning: not collected: " + line);
      }
      first = end;
    }
    errors.resize(std::min(errors.size(), kMostErrors));
    if (!errors.empty()) throw std::runtime_error(fmt::to_string(fmt::join(errors, "\naqlprof: ")));

    std::vector<Share> shares;
    for (const auto& [gpu, list] : lists) {
      Names names;
      for (const CounterRequest* request : list) names.push_back(request->name);
      shares.push_back({gpu, gpu->catalogue.resolve_all(names)});
      std::ranges::copy(names, std::back_inserter(agent_of(*gpu).requests));
      for (size_t i = 0; metrics::Quantity & quantity : gpu->catalogue.resolve_each(names)) {
        for (const std::string& caveat : quantity.caveats) add_if_new(schedule_.notices, caveat);
        planned_[gpu].push_back({list[i++], std::move(quantity.inputs)});
      }
    }
    return shares;
  }

  static constexpr size_t kMostErrors = 10;

  const std::vector<Node>& nodes_;
  const std::vector<std::string>& rule_files_;
  std::vector<ScheduledGpu> gpus_;
  std::deque<std::vector<CounterRequest>> spelt_out_;
  std::map<const ScheduledGpu*, std::vector<Planned>> planned_;
  std::vector<records::GpuJob> idle_gpus_;
  Schedule schedule_;
};

}  // namespace

Schedule make_schedule(const Request& request, const std::vector<Node>& nodes, const Machine& machine) {
  return Scheduler(request, nodes, machine).take();
}

}  // namespace aqlprof::run
