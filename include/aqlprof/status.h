/** @file
 * How the calls of libaqlprof report failure. */
#ifndef AQLPROF_STATUS_H
#define AQLPROF_STATUS_H

/** Marks a function that a library exports. */
#define AQLPROF_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/** The result of a call. After any but AQLPROF_OK, aqlprof_last_error() gives the cause. */
typedef enum aqlprof_status_t {
  AQLPROF_OK = 0,                     /**< The call did its work. */
  AQLPROF_ERROR = 1,                  /**< The request or its input was refused. */
  AQLPROF_ERROR_INVALID_ARGUMENT = 2, /**< A pointer is null, or a value is out of range. */
  AQLPROF_ERROR_OUT_OF_MEMORY = 3     /**< Memory ran out. */
} aqlprof_status_t;

/** The message of this thread's last failed call. It is never null, and lasts until the next failure. */
AQLPROF_API const char* aqlprof_last_error(void);

#ifdef __cplusplus
}
#endif
#endif
