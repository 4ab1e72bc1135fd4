// How the tool learns what a kernel is called, and whether the filter takes that name: it asks the command.
//
// So neither a demangler nor a library of regular expressions enters the program's process. A query is one
// connection to an abstract Unix socket, with a list of symbols one way and a list of answers the other.
#pragma once

#include <string>
#include <vector>

#include "base/descriptor.h"
#include "profiler/records/codec.h"

namespace aqlprof::records {

struct NameAnswer {
  std::string name;  // as displayed
  bool accepted = false;
};

template <>
inline constexpr auto kFields<NameAnswer> = std::tuple{&NameAnswer::name, &NameAnswer::accepted};

// One answer for each symbol. All three throw std::runtime_error.
std::vector<NameAnswer> ask_names(const std::string& server, const std::vector<std::string>& symbols);

// Each side sends once.
void send_message(const Descriptor& connection, std::string_view bytes);
std::string receive_message(const Descriptor& connection);

}  // namespace aqlprof::records
