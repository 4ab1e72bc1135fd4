/* Shows that the header is C, by using it from names to a value. */
#include <stdlib.h>

#include "aqlprof/metrics.h"

/* The value of one name if every sample is 1, or -1 after a failure. */
double value_from_c(const char* gpu, const char* name) {
  aqlprof_catalogue_t* catalogue = NULL;
  aqlprof_plan_t* plan = NULL;
  aqlprof_evaluator_t* evaluator = NULL;
  aqlprof_status_t status = aqlprof_catalogue_create(gpu, NULL, NULL, 0, &catalogue);
  if (status == AQLPROF_OK) status = aqlprof_plan_create(catalogue, &name, 1, &plan);
  aqlprof_catalogue_destroy(catalogue);
  if (status == AQLPROF_OK) status = aqlprof_evaluator_create(plan, NULL, &evaluator);
  aqlprof_plan_destroy(plan);

  const size_t count = aqlprof_evaluator_sample_count(evaluator);
  uint64_t* samples = calloc(count, sizeof *samples);
  for (size_t i = 0; i < count; ++i) samples[i] = 1;
  if (status == AQLPROF_OK) status = aqlprof_evaluate(evaluator, samples, count);
  const double value = status == AQLPROF_OK ? aqlprof_evaluator_result_at(evaluator, 0)->total : -1;
  free(samples);
  aqlprof_evaluator_destroy(evaluator);
  return value;
}
