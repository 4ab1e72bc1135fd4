// The debug trace: each stream that the library builds, disassembled on stderr.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "library/hw/message.h"
#include "library/pm4/disassemble.h"
#include "library/pm4/writer.h"

namespace aqlprof::api {

inline bool debug_trace_is_on() {
  static const bool on = [] {
    const char* setting = std::getenv("AQLPROFILE_DEBUG_TRACE");
    return setting == nullptr ? AQLPROF_DEBUG_TRACE != 0 : std::atoi(setting) != 0;
  }();
  return on;
}

// Ends the stream that is being written.
inline pm4::Stream finish(pm4::Writer& out, std::string_view name) {
  const pm4::Stream stream = out.end_stream();
  if (debug_trace_is_on()) {
    const std::string title = text("aqlprofile: ", out.chip.name, " ", name);
    std::fputs(pm4::disassemble(title, out.words(stream), out.chip.registers).c_str(), stderr);
  }
  return stream;
}

}  // namespace aqlprof::api
