#include "profiler/records/name_server.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/deaf_thread.h"
#include "profiler/records/name_query.h"

namespace aqlprof::records {
namespace {

constexpr const char* kCannotListen = "cannot make a socket for the tool's questions";

bool is_trusted(const Descriptor& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == geteuid() || peer.uid == 0 || geteuid() == 0);
}

}  // namespace

NameServer::NameServer(const KernelFilter& filter)
    : form_(filter.name_form),
      matcher_(filter),
      listener_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), kCannotListen) {
  // Given no name, Linux picks a free abstract one.
  const sockaddr unnamed{.sa_family = AF_UNIX};
  if (bind(listener_.get(), &unnamed, sizeof unnamed.sa_family) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0) {
    throw std::system_error(errno, std::generic_category(), kCannotListen);
  }
  thread_ = start_deaf_thread([this] { serve(); });
}

NameServer::~NameServer() {
  shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

std::string NameServer::address() const {
  sockaddr_un address{};
  socklen_t size = sizeof address;
  getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return {address.sun_path, size - offsetof(sockaddr_un, sun_path)};
}

void NameServer::serve() const {
  while (true) {
    const int accepted = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (accepted < 0 && (errno == EINTR || errno == ECONNABORTED)) continue;
    if (accepted < 0) break;
    try {
      answer(Descriptor(accepted, kCannotListen));
    } catch (const std::exception&) {
      // The asker has died, or will report that it got no answer.
    }
  }
}

void NameServer::answer(const Descriptor& connection) const {
  if (!is_trusted(connection)) return;
  // A process that is stopped in the middle of its question must not hold up the others for ever.
  const timeval patience{.tv_sec = 60};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(connection.get(), SOL_SOCKET, option, &patience, sizeof patience);
  }
  std::vector<std::string> symbols;
  Decoder(receive_message(connection)).get(symbols);
  std::vector<NameAnswer> answers;
  for (const std::string& symbol : symbols) {
    NameAnswer& next = answers.emplace_back(NameAnswer{displayed_name(symbol, form_)});
    next.accepted = matcher_.accepts_name(next.name);
  }
  std::string bytes;
  Encoder(bytes).put(answers);
  send_message(connection, bytes);
}

}  // namespace aqlprof::records
