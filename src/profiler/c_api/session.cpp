#include "aqlprof/session.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "profiler/c_api/agent.h"
#include "profiler/c_api/guard.h"
#include "profiler/sampling/region_session.h"

namespace aqlprof::capi {
namespace {

// A handle is a number that is never used again, so that a stale one gets an error and not another's session.
class Sessions {
 public:
  aqlprof_session_t* add(std::shared_ptr<sampling::RegionSession> session) {
    const std::lock_guard lock(mutex_);
    auto* const handle = reinterpret_cast<aqlprof_session_t*>(++last_);
    live_[handle] = {std::move(session), getpid()};
    return handle;
  }

  std::shared_ptr<sampling::RegionSession> operator[](aqlprof_session_t* handle) {
    const std::lock_guard lock(mutex_);
    const auto found = live_.find(required(handle, "session"));
    if (found == live_.end())
      throw std::invalid_argument("the session has been destroyed, or was never created");
    if (found->second.process != getpid())
      throw std::runtime_error("a session cannot be used after fork(), as the GPU cannot");
    return found->second.session;
  }

  void remove(aqlprof_session_t* handle) {
    std::shared_ptr<sampling::RegionSession> ending;  // outside the lock, as it waits for the GPU
    const std::lock_guard lock(mutex_);
    const auto found = live_.find(handle);
    if (found == live_.end() || found->second.process != getpid()) return;
    ending = std::move(found->second.session);
    live_.erase(found);
  }

 private:
  struct Entry {
    std::shared_ptr<sampling::RegionSession> session;
    pid_t process;
  };

  std::mutex mutex_;
  std::map<aqlprof_session_t*, Entry> live_;
  uintptr_t last_ = 0;
};

// Never destroyed: at exit, the runtime may be gone already.
Sessions& sessions() {
  static auto* const all = new Sessions;
  return *all;
}

std::filesystem::path own_folder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&own_folder), &library);
  return std::filesystem::canonical(library.dli_fname).parent_path();
}

std::vector<std::string> session_names(const char* const* names, size_t count) {
  if (count == 0) throw std::invalid_argument("a session needs at least one name");
  return required_strings(names, count, "names");
}

aqlprof_session_t* add_session(hsa_agent_t agent, const std::vector<std::string>& names,
                               std::optional<sampling::HipDevice> hip) {
  // The runtime would follow a bad handle as a pointer.
  const sampling::StartedRuntime hsa;
  if (std::ranges::count(hsa.gpus(), agent.handle, &hsa_agent_t::handle) == 0)
    throw std::invalid_argument("the agent is not a GPU of this process's HSA runtime");
  return sessions().add(std::make_shared<sampling::RegionSession>(agent, topology_of_agent(agent), names,
                                                                  std::move(hip), own_folder()));
}

}  // namespace
}  // namespace aqlprof::capi

aqlprof_status_t aqlprof_session_create(hsa_agent_t agent, const char* const* names, size_t name_count,
                                        aqlprof_session_t** session) {
  using namespace aqlprof::capi;
  return guard([&] {
    *required(session, "session") = nullptr;
    *session = add_session(agent, session_names(names, name_count), std::nullopt);
  });
}

aqlprof_status_t aqlprof_session_create_for_hip(int device, const char* const* names, size_t name_count,
                                                aqlprof_session_t** session) {
  using namespace aqlprof::capi;
  return guard([&] {
    *required(session, "session") = nullptr;
    const std::vector<std::string> list = session_names(names, name_count);
    const aqlprof::sampling::HipDevice hip(device, own_folder());
    *session = add_session(hip.agent(aqlprof::sampling::StartedRuntime()), list, hip);
  });
}

void aqlprof_session_destroy(aqlprof_session_t* session) { aqlprof::capi::sessions().remove(session); }

aqlprof_status_t aqlprof_session_add_queue(aqlprof_session_t* session, hsa_queue_t* queue) {
  using namespace aqlprof::capi;
  return guard([&] { sessions()[session]->add_queue(required(queue, "queue")); });
}

const char* aqlprof_session_notice(aqlprof_session_t* session) {
  using namespace aqlprof::capi;
  const char* text = "";
  guard([&] { text = sessions()[session]->notice(); });
  return text;
}

size_t aqlprof_session_pass_count(aqlprof_session_t* session) {
  using namespace aqlprof::capi;
  size_t count = 0;
  guard([&] { count = sessions()[session]->pass_count(); });
  return count;
}

aqlprof_status_t aqlprof_session_begin(aqlprof_session_t* session, size_t pass) {
  using namespace aqlprof::capi;
  return guard([&] { sessions()[session]->begin(pass); });
}

aqlprof_status_t aqlprof_session_end(aqlprof_session_t* session) {
  using namespace aqlprof::capi;
  return guard([&] { sessions()[session]->end(); });
}

aqlprof_status_t aqlprof_session_total(aqlprof_session_t* session, const char* name, double* total) {
  using namespace aqlprof::capi;
  return guard([&] {
    *required(total, "total") = std::nan("");
    *total = sessions()[session]->result(required(name, "name")).total;
  });
}

aqlprof_status_t aqlprof_session_values(aqlprof_session_t* session, const char* name, double* values,
                                        aqlprof_place_t* places, size_t* count) {
  using namespace aqlprof::capi;
  return guard([&] {
    const auto found = sessions()[session];
    const auto& all = found->places(required(name, "name"));
    const size_t room = std::exchange(*required(count, "count"), all.size());
    if (values == nullptr && places == nullptr) return;
    if (room < all.size()) {
      throw std::invalid_argument(std::string(name) + " has " + std::to_string(all.size()) +
                                  " values, and there is room for " + std::to_string(room));
    }
    if (values != nullptr) std::ranges::copy(found->result(name).values, values);
    for (size_t i = 0; places != nullptr && i < all.size(); ++i)
      places[i] = std::bit_cast<aqlprof_place_t>(all[i]);
  });
}
