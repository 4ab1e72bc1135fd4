// Any bytes, as each kind of input file, give requests or a message that is safe on a terminal.
#include <algorithm>
#include <cstdlib>

#include "profiler/run/input_file.h"
#include "profiler/run/output_path.h"
#include "profiler/run/request.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace aqlprof::run;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const auto parse : {parse_text_input, parse_job_input, parse_xml_input}) {
    try {
      const Requests wanted = make_requests({}, parse(text, "input"));
      if (wanted.requests.empty()) std::abort();
      for (const Request& request : wanted.requests) {
        if (request.collections.empty()) std::abort();
        output_prefix(request.directory, request.name, {"app"}, std::nullopt);
      }
    } catch (const std::invalid_argument& error) {
      const std::string_view message = error.what();
      if (message.empty() || std::ranges::any_of(message, [](unsigned char c) { return c < ' '; }))
        std::abort();
    }
  }
  return 0;
}
