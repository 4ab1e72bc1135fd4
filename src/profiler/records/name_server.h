// The command's side of name_query.h.
#pragma once

#include <string>
#include <thread>

#include "base/descriptor.h"
#include "profiler/records/kernel_filter.h"

namespace aqlprof::records {

// Answers on a thread of its own for as long as it lives, to our user's processes and root's.
class NameServer {
 public:
  // Throws std::invalid_argument for a bad filter, and std::system_error.
  explicit NameServer(const KernelFilter& filter);
  ~NameServer();

  // For Job::name_server.
  std::string address() const;

 private:
  void serve() const;
  void answer(const Descriptor& connection) const;

  NameForm form_;
  KernelMatcher matcher_;
  Descriptor listener_;
  std::thread thread_;
};

}  // namespace aqlprof::records
