// Counts a region of an HSA program, by name.
#include <aqlprof/session.h>

#include <cstdio>
#include <iterator>

#include "hsa_app.h"

static void must(aqlprof_status_t status) {
  if (status != AQLPROF_OK) throw std::runtime_error(aqlprof_last_error());
}

int main() try {
  const hsa_app::Runtime runtime;
  const hsa_app::Gpu gpu;
  const hsa_app::Kernel kernel(gpu, KERNEL_DIR, "spin");
  const hsa_app::Queue queue(gpu);

  const char* names[] = {"SQ_WAVES", "SQ_WAVES / CU_NUM"};
  aqlprof_session_t* session = nullptr;
  must(aqlprof_session_create(gpu.agent(), names, std::size(names), &session));
  must(aqlprof_session_add_queue(session, queue.get()));
  for (size_t pass = 0; pass < aqlprof_session_pass_count(session); ++pass) {
    must(aqlprof_session_begin(session, pass));
    queue.run(kernel.dispatch(64000, 256));
    must(aqlprof_session_end(session));
  }
  for (const char* name : names) {
    double total = 0;
    must(aqlprof_session_total(session, name, &total));
    std::printf("%s: %g\n", name, total);
  }
  std::fputs(aqlprof_session_notice(session), stderr);
  aqlprof_session_destroy(session);
} catch (const std::exception& error) {
  std::fprintf(stderr, "region: %s\n", error.what());
  return 1;
}
