// Fits a request to the machine's GPUs: which passes there are, and what each GPU does in them.
#pragma once

#include <string>
#include <vector>

#include "profiler/records/job.h"
#include "profiler/run/gpus.h"
#include "profiler/run/request.h"

namespace aqlprof::run {

struct ScheduledPass {
  records::Job job;     // without its paths
  std::string content;  // for people: the names that it is for
  std::string choice;   // its filters, in the user's words
  bool counts = false;
  bool traces = false;
};

struct Schedule {
  results::Run run;  // without what comes from the launch: command, host, rank
  std::vector<ScheduledPass> passes;
  std::vector<std::string> notices;
};

// Throws if no GPU can be profiled, or if none has a name or a parameter that is asked for.
Schedule make_schedule(const Request& request, const std::vector<Node>& nodes, const Machine& machine);

}  // namespace aqlprof::run
