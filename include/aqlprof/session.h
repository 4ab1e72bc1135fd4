/** @file
 * Counts a region of the calling program, with no packets, queues or memory pools to handle.
 *
 * A session plans the passes for a list of names. The program runs its region once for each pass, between
 * aqlprof_session_begin() and aqlprof_session_end(), and then reads values by name.
 *
 * Counters belong to the whole GPU, so all work on it during a region counts, and one session at a time can
 * be in a region there. Any thread may make any call. A call with a session that was destroyed fails. */
#ifndef AQLPROF_SESSION_H
#define AQLPROF_SESSION_H

#include <stddef.h>

#include "aqlprof/metrics.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A list of counters and metrics on one GPU, and their latest values. */
typedef struct aqlprof_session_t aqlprof_session_t;

/** Creates a session on a GPU of the HSA runtime that this process has started. Name the queues whose kernels
 * are to count with aqlprof_session_add_queue().
 * @param agent The GPU.
 * @param names Each is one request: "FETCH_SIZE", "TCC_HIT[3]", "SQ:4" or a formula.
 * @param name_count The length of `names`, from 1 to 4096.
 * @param session Receives the session, or null on failure. */
AQLPROF_API aqlprof_status_t aqlprof_session_create(hsa_agent_t agent, const char* const* names,
                                                    size_t name_count, aqlprof_session_t** session);

/** The same for a device of the HIP runtime that this process has loaded. Such a session waits for the
 * device's work where a region begins and ends.
 *
 * Create the first one before any other HIP call, and while no other thread uses the environment: it then
 * starts HIP so that all its queues count. Otherwise see aqlprof_session_notice(). */
AQLPROF_API aqlprof_status_t aqlprof_session_create_for_hip(int device, const char* const* names,
                                                            size_t name_count, aqlprof_session_t** session);

/** Frees a session, and stops its counters if it is in a region. Null is allowed. */
AQLPROF_API void aqlprof_session_destroy(aqlprof_session_t* session);

/** Lets shader counters see a queue of the session's GPU. It writes packets to the queue and waits for them,
 * so call it once, while the queue is idle. */
AQLPROF_API aqlprof_status_t aqlprof_session_add_queue(aqlprof_session_t* session, hsa_queue_t* queue);

/** What a reader of the values must know, one sentence or more on each line: that they are simulated, or
 * which of them may miss work, and the remedy. Empty if there is nothing. It lasts as long as the session. */
AQLPROF_API const char* aqlprof_session_notice(aqlprof_session_t* session);

/** How often the region must run: at least 1, and 0 only if `session` is none. */
AQLPROF_API size_t aqlprof_session_pass_count(aqlprof_session_t* session);

/** Starts to count the pass with this number, from 0. Passes may run in any order, and one that runs again
 * replaces its values. */
AQLPROF_API aqlprof_status_t aqlprof_session_begin(aqlprof_session_t* session, size_t pass);

/** Stops counting. With an HSA agent, wait for the region's kernels first. */
AQLPROF_API aqlprof_status_t aqlprof_session_end(aqlprof_session_t* session);

/** A value for the whole GPU: NaN if it is undefined. It fails until the passes that it needs have run.
 * @param session The session.
 * @param name One of the session's names, in any letter case.
 * @param total Receives the sum over all places. */
AQLPROF_API aqlprof_status_t aqlprof_session_total(aqlprof_session_t* session, const char* name,
                                                   double* total);

/** The same value, place by place.
 * @param session The session.
 * @param name One of the session's names.
 * @param values Receives the values. May be null.
 * @param places Receives where each belongs. May be null.
 * @param count Gives the room in each array, and receives the number of values. With both arrays null, it
 * only receives that, even before any pass has run. Too little room is an invalid argument. */
AQLPROF_API aqlprof_status_t aqlprof_session_values(aqlprof_session_t* session, const char* name,
                                                    double* values, aqlprof_place_t* places, size_t* count);

#ifdef __cplusplus
}
#endif
#endif
