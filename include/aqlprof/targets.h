/** @file
 * The GPUs that the library supports. */
#ifndef AQLPROF_TARGETS_H
#define AQLPROF_TARGETS_H

#include <stddef.h>
#include <stdint.h>

#include "aqlprof/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A supported target, with the topology of a typical product. Later releases may add members. */
typedef struct aqlprof_target_t {
  const char* name;           /**< Such as "gfx942". */
  const char* product;        /**< The product that the topology describes. */
  const char* registers;      /**< The Linux header that its registers come from. */
  uint32_t recorded;          /**< 1 if its packets are checked against recordings of AMD's library. */
  uint32_t xccs;              /**< Compute dies. */
  uint32_t engines;           /**< Shader engines, over all XCCs. */
  uint32_t arrays_per_engine; /**< Shader arrays in each engine. */
  uint32_t compute_units;     /**< Compute units, over all XCCs. */
} aqlprof_target_t;

/** The target at `index`, counting from 0, or null after the last. */
AQLPROF_API const aqlprof_target_t* aqlprof_target_at(size_t index);

/** The target of this name, or null if it is not supported. Features, as in "gfx90a:xnack-", are ignored. */
AQLPROF_API const aqlprof_target_t* aqlprof_find_target(const char* name);

#ifdef __cplusplus
}
#endif
#endif
