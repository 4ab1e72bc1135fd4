/* Prints the table of docs/gpus.md. */
#include <inttypes.h>
#include <stdio.h>

#include "aqlprof/targets.h"

int main(void) {
  puts("| Target | Backed by | Linux header | Product | XCCs | Engines | Arrays | CUs |");
  puts("|---|---|---|---|--:|--:|--:|--:|");
  for (size_t i = 0; aqlprof_target_at(i) != NULL; ++i) {
    const aqlprof_target_t* gpu = aqlprof_target_at(i);
    printf("| %s | %s | `%s` | %s | %" PRIu32 " | %" PRIu32 " | %" PRIu32 " | %" PRIu32 " |\n", gpu->name,
           gpu->recorded ? "Recordings" : "Headers alone", gpu->registers, gpu->product, gpu->xccs,
           gpu->engines, gpu->arrays_per_engine, gpu->compute_units);
  }
  return 0;
}
