// What the monitor and its sampler say to each other, as lists of plain records on a socket.
//
// The monitor sends the GPUs, and for each its target and the events of its groups. The sampler answers, for
// each, with why it has not the driver's lock, and with the layout of each group. Then every order gets the
// counts that were read, or an empty list.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace aqlprof::monitor {

struct GpuToSample {
  uint32_t node;
  uint32_t gpu_id;
  uint32_t xccs;
  uint32_t engines;
  uint32_t cus;
  uint32_t arrays;
  uint32_t groups;
};

struct Order {
  enum Step : uint32_t { kStart, kRead, kReadAndStop };
  uint32_t gpu;
  Step step;
  uint32_t group;
};

struct Hangup : std::runtime_error {
  Hangup() : std::runtime_error("the process that samples the GPU has ended") {}
};

class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  template <typename List>
  void send(const List& list) const {
    const uint64_t size = list.size();
    transfer(::send, reinterpret_cast<const char*>(&size), sizeof size);
    transfer(::send, reinterpret_cast<const char*>(list.data()), size * sizeof list[0]);
  }

  template <typename List>
  List receive() const {
    uint64_t size = 0;
    transfer(::recv, reinterpret_cast<char*>(&size), sizeof size);
    List list(size, typename List::value_type{});
    transfer(::recv, reinterpret_cast<char*>(list.data()), size * sizeof list[0]);
    return list;
  }

 private:
  template <typename Call, typename Byte>
  void transfer(Call call, Byte* bytes, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t moved = TEMP_FAILURE_RETRY(call(socket_, bytes + done, size - done, MSG_NOSIGNAL));
      if (moved <= 0) throw Hangup();
      done += moved;
    }
  }

  int socket_;
};

}  // namespace aqlprof::monitor
