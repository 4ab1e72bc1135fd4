/** @file
 * Decodes one shader engine's thread trace into waves, instruction counts, markers and notices.
 *
 * Create a decoder, set the callbacks that you need, feed it the data, and finish. It takes the same
 * memory for a trace of any length. One decoder serves one thread at a time; decoders are independent.
 *
 * Times are shader-clock cycles since the start of the trace. The library owns every record, and a later
 * release may add members at the end of one, or values to an enumeration. */
#ifndef AQLPROF_DECODE_H
#define AQLPROF_DECODE_H

#include <stddef.h>
#include <stdint.h>

#include "aqlprof/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The state of one trace being decoded. */
typedef struct aqlprof_decoder_t aqlprof_decoder_t;

/** A wave whose start and end are both in the trace. */
typedef struct aqlprof_wave_t {
  uint32_t sa;    /**< Shader array. */
  uint32_t cu;    /**< CU on gfx9, WGP later; numbered through all the arrays of the engine. */
  uint32_t simd;  /**< SIMD of that CU or WGP. */
  uint32_t slot;  /**< Wave slot of that SIMD. */
  uint64_t start; /**< When it started. */
  uint64_t end;   /**< When it ended. */
} aqlprof_wave_t;

/** What a marker says, and so what its value means. */
typedef enum aqlprof_marker_kind_t {
  AQLPROF_MARKER_SIGNATURE = 0,          /**< The profiler's mark at the start of a trace. No value. */
  AQLPROF_MARKER_CODE_OBJECT_LOAD = 1,   /**< The code object's id. */
  AQLPROF_MARKER_CODE_OBJECT_UNLOAD = 2, /**< The code object's id. */
  AQLPROF_MARKER_REAL_TIME = 3,          /**< A sample of the real-time clock. */
  AQLPROF_MARKER_CLOCK_FREQUENCY = 4,    /**< The real-time clock's frequency, in Hz. */
  AQLPROF_MARKER_COUNTER_INTERVAL = 5,   /**< Cycles between samples of the counters inside the trace. */
  AQLPROF_MARKER_USER = 6,               /**< The word given to the v1 API's marker call. */
  AQLPROF_MARKER_USER_DATA = 7           /**< A word of no known form in a user-data register. */
} aqlprof_marker_kind_t;

/** Something that the profiler or the GPU noted in the trace. Members that do not apply are 0. */
typedef struct aqlprof_marker_t {
  aqlprof_marker_kind_t kind; /**< What it says. */
  uint32_t channel;           /**< A user marker's channel, or the number of a user-data register. */
  uint64_t time;              /**< When it was noted. */
  uint64_t value;             /**< See the kind. */
  uint64_t address;           /**< Where a code object was loaded. */
  uint64_t size;              /**< Its size in bytes. */
  int from_start;             /**< Whether it was loaded before the trace began. */
} aqlprof_marker_t;

/** What is wrong with a trace. */
typedef enum aqlprof_notice_kind_t {
  AQLPROF_NOTICE_LOST_DATA = 0, /**< The GPU says that it dropped tokens. */
  AQLPROF_NOTICE_TRUNCATED = 1, /**< The data ends too early. */
  AQLPROF_NOTICE_CORRUPT = 2    /**< The data is not what a GPU writes. */
} aqlprof_notice_kind_t;

/** A gap in a trace, or damage to it. Decoding goes on. */
typedef struct aqlprof_notice_t {
  aqlprof_notice_kind_t kind; /**< What is wrong. */
  uint64_t offset;            /**< Where, in bytes from the start of the data. */
  uint64_t time;              /**< When. */
  const char* cause;          /**< The same in words. */
} aqlprof_notice_t;

/** The instructions of one class that the SIMDs traced in detail issued. */
typedef struct aqlprof_instruction_count_t {
  const char* name; /**< Such as "valu", "salu" or "lds". */
  uint64_t count;   /**< How many. */
} aqlprof_instruction_count_t;

/** The totals of a trace. */
typedef struct aqlprof_trace_summary_t {
  uint32_t generation;          /**< 9 for gfx9, and so on; 0 if there was too little data to tell. */
  int32_t engine;               /**< The shader engine that a gfx9 prefix names; otherwise -1. */
  uint64_t bytes;               /**< The length of the data. */
  uint64_t cycles;              /**< The time of its last token. */
  uint64_t waves;               /**< Waves with a start and an end. */
  uint64_t waves_without_start; /**< Waves with an end alone. */
  uint64_t waves_without_end;   /**< Waves with a start alone. */
  uint64_t peak_waves;          /**< The most that were running at once. */
  uint64_t wave_cycles;         /**< The sum of the lifetimes of the whole waves. */
  uint64_t lost_data_notices;   /**< Notices of kind AQLPROF_NOTICE_LOST_DATA. */
  uint64_t damage_notices;      /**< All other notices. */
  size_t instruction_classes;   /**< The length of `instructions`. */
  const aqlprof_instruction_count_t* instructions; /**< A count for every class. */
} aqlprof_trace_summary_t;

/** Receives a wave, in order of end time. The record lasts for the call. */
typedef void (*aqlprof_wave_callback_t)(const aqlprof_wave_t* wave, void* user_data);

/** Receives a marker. The record lasts for the call. */
typedef void (*aqlprof_marker_callback_t)(const aqlprof_marker_t* marker, void* user_data);

/** Receives a notice. The record lasts for the call. */
typedef void (*aqlprof_notice_callback_t)(const aqlprof_notice_t* notice, void* user_data);

/** Receives the number of waves that are running, each time that it changes. */
typedef void (*aqlprof_occupancy_callback_t)(uint64_t time, uint32_t waves, void* user_data);

/** Creates a decoder.
 * @param gpu A target such as "gfx942", or null to take the generation from the data. Only gfx9 data from
 *            the v1 API does not tell it. An unknown target is an invalid argument.
 * @param decoder Receives the decoder, or null on failure. */
AQLPROF_API aqlprof_status_t aqlprof_decoder_create(const char* gpu, aqlprof_decoder_t** decoder);

/** Frees a decoder and its summary. Null is allowed. Do not call it from a callback of that decoder. */
AQLPROF_API void aqlprof_decoder_destroy(aqlprof_decoder_t* decoder);

/** Sets the callback for waves. Null removes it. */
AQLPROF_API aqlprof_status_t aqlprof_decoder_on_wave(aqlprof_decoder_t* decoder,
                                                     aqlprof_wave_callback_t callback, void* user_data);

/** Sets the callback for markers. Null removes it. */
AQLPROF_API aqlprof_status_t aqlprof_decoder_on_marker(aqlprof_decoder_t* decoder,
                                                       aqlprof_marker_callback_t callback, void* user_data);

/** Sets the callback for notices. Null removes it. */
AQLPROF_API aqlprof_status_t aqlprof_decoder_on_notice(aqlprof_decoder_t* decoder,
                                                       aqlprof_notice_callback_t callback, void* user_data);

/** Sets the callback for occupancy. Null removes it. */
AQLPROF_API aqlprof_status_t aqlprof_decoder_on_occupancy(aqlprof_decoder_t* decoder,
                                                          aqlprof_occupancy_callback_t callback,
                                                          void* user_data);

/** Decodes the next piece of the trace, which may have any size. The records of the last few KiB wait for
 * more data, or for aqlprof_decoder_finish().
 *
 * Damage gives notices, not failure. The call fails if the data's generation is unknown, or is not that of
 * the GPU that was named; the decoder can then only be destroyed. */
AQLPROF_API aqlprof_status_t aqlprof_decoder_feed(aqlprof_decoder_t* decoder, const void* data, size_t size);

/** Ends the trace and delivers the last records. No data may follow.
 * @param decoder The decoder.
 * @param summary Unless null, receives the totals, which last as long as the decoder. */
AQLPROF_API aqlprof_status_t aqlprof_decoder_finish(aqlprof_decoder_t* decoder,
                                                    const aqlprof_trace_summary_t** summary);

#ifdef __cplusplus
}
#endif
#endif
