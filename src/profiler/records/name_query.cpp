#include "profiler/records/name_query.h"

#include <sys/socket.h>
#include <sys/un.h>

namespace aqlprof::records {
namespace {

constexpr const char* kCannotAsk = "cannot ask the aqlprof command about kernel names";

template <typename Call>
ssize_t persist(Call call) {
  ssize_t result = call();
  while (result < 0 && errno == EINTR) result = call();
  if (result < 0) throw std::system_error(errno, std::generic_category(), kCannotAsk);
  return result;
}

}  // namespace

void send_message(const Descriptor& connection, std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(
        persist([&] { return send(connection.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL); }));
  }
  shutdown(connection.get(), SHUT_WR);
}

std::string receive_message(const Descriptor& connection) {
  std::string bytes;
  std::array<char, 4096> part{};
  while (const ssize_t size = persist([&] { return recv(connection.get(), part.data(), part.size(), 0); })) {
    bytes.append(part.data(), size);
  }
  return bytes;
}

std::vector<NameAnswer> ask_names(const std::string& server, const std::vector<std::string>& symbols) {
  const Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), kCannotAsk);
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size =
      offsetof(sockaddr_un, sun_path) + server.copy(address.sun_path, sizeof address.sun_path);
  persist([&] { return connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), size); });

  std::string question;
  Encoder(question).put(symbols);
  send_message(connection, question);
  std::vector<NameAnswer> answers;
  try {
    Decoder(receive_message(connection)).get(answers);
  } catch (const std::length_error&) {
    answers.clear();
  }
  if (answers.size() != symbols.size())
    throw std::runtime_error(std::string(kCannotAsk) + ": it gave no answer");
  return answers;
}

}  // namespace aqlprof::records
