/** @file
 * Counters and metrics by name: what they mean, which passes collect them, and their values.
 *
 * A catalogue holds one GPU's names. A plan splits a list of them into passes, each a profile for
 * aqlprofile_pmc_create_packets(). An evaluator turns the samples of those passes into values. No GPU needs
 * to be present, and each of the three may outlive the one that it was made from.
 *
 * Threads may share catalogues and plans; one evaluator serves one thread at a time. The library owns every
 * record that it returns, which lasts as long as its object. A later release may add members at the end. */
#ifndef AQLPROF_METRICS_H
#define AQLPROF_METRICS_H

#include <stddef.h>
#include <stdint.h>

#include "aqlprof/status.h"
#include "aqlprofile-sdk/aql_profile_v2.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The counters and metrics of one GPU. */
typedef struct aqlprof_catalogue_t aqlprof_catalogue_t;

/** The passes that collect a list of counters and metrics. */
typedef struct aqlprof_plan_t aqlprof_plan_t;

/** Computes the values of a plan's counters and metrics. */
typedef struct aqlprof_evaluator_t aqlprof_evaluator_t;

/** A fact about a GPU or a dispatch that formulas may name. */
typedef struct aqlprof_property_t {
  const char* name; /**< As the driver has it, such as "max_waves_per_simd". */
  double value;     /**< Its value. */
} aqlprof_property_t;

/** The size of a GPU. */
typedef struct aqlprof_topology_t {
  uint32_t xccs;                        /**< Compute dies. */
  uint32_t engines;                     /**< Shader engines, over all XCCs. */
  uint32_t arrays_per_engine;           /**< Shader arrays in each engine. */
  uint32_t compute_units;               /**< Compute units, over all XCCs. */
  const aqlprof_property_t* properties; /**< May be null: the built-in metrics need none. */
  size_t property_count;                /**< The length of `properties`. */
} aqlprof_topology_t;

/** What a name means. A counter has a block and an event; a metric has a formula. */
typedef struct aqlprof_definition_t {
  const char* name;        /**< Such as "SQ_WAVES". */
  const char* unit;        /**< Such as "percent"; empty if unknown. */
  const char* description; /**< Empty if unknown. */
  const char* formula;     /**< Null for a counter. */
  const char* block;       /**< Such as "SQ"; null for a metric. */
  uint32_t event;          /**< The counter's event id in that block. */
} aqlprof_definition_t;

/** Events that the GPU can count together. */
typedef struct aqlprof_pass_t {
  aqlprofile_pmc_profile_t profile; /**< Its agent is one that the catalogue registered. */
} aqlprof_pass_t;

/** One of the names that a plan was made for. */
typedef struct aqlprof_quantity_t {
  const char* name;        /**< In the catalogue's spelling. */
  const char* unit;        /**< Empty if unknown. */
  const char* description; /**< Empty if unknown. */
  int32_t pass;            /**< The pass that has all its inputs; -1 if no one pass has, or there is none. */
  const char* caveat;      /**< Why its value may mislead, or why it cannot count; usually empty. */
} aqlprof_quantity_t;

/** Where in the GPU a value belongs. A dimension that does not apply is -1. */
typedef struct aqlprof_place_t {
  int32_t xcc;      /**< Compute die. */
  int32_t aid;      /**< I/O die. */
  int32_t engine;   /**< Shader engine of that XCC. */
  int32_t array;    /**< Shader array of that engine. */
  int32_t wgp;      /**< Workgroup processor of that array. */
  int32_t instance; /**< Instance of the block, such as an L2 channel. */
} aqlprof_place_t;

/** A quantity's values. One that is undefined, as after a division by zero or where a CU is fused off, is
 * NaN. */
typedef struct aqlprof_result_t {
  double total;                  /**< The sum of the defined values; for a formula, that of the sums. */
  size_t count;                  /**< The length of `values` and `places`: 1 for most metrics. */
  const double* values;          /**< One for each place. */
  const aqlprof_place_t* places; /**< In ascending order. */
} aqlprof_result_t;

/** Creates a catalogue. A fault in a file of definitions is reported with its file, line and cause.
 * @param gpu A target such as "gfx942". An unknown target is an invalid argument.
 * @param topology The GPU's size, or null for that of the product which aqlprof_find_target() names.
 * @param files Files of more definitions, in rocprofv3's YAML. May be null if there are none.
 * @param file_count The length of `files`.
 * @param catalogue Receives the catalogue, or null on failure. */
AQLPROF_API aqlprof_status_t aqlprof_catalogue_create(const char* gpu, const aqlprof_topology_t* topology,
                                                      const char* const* files, size_t file_count,
                                                      aqlprof_catalogue_t** catalogue);

/** Creates the catalogue of a GPU that the program has a handle for, with its true target and size, and the
 * driver's properties. The passes of its plans are ready for that GPU. The HSA runtime must be running.
 * @param agent Anything but a supported GPU is an invalid argument.
 * @param files As for aqlprof_catalogue_create().
 * @param file_count The length of `files`.
 * @param catalogue Receives the catalogue, or null on failure. */
AQLPROF_API aqlprof_status_t aqlprof_catalogue_create_for_agent(hsa_agent_t agent, const char* const* files,
                                                                size_t file_count,
                                                                aqlprof_catalogue_t** catalogue);

/** Frees a catalogue. Null is allowed. */
AQLPROF_API void aqlprof_catalogue_destroy(aqlprof_catalogue_t* catalogue);

/** The definition at `index` in order of name, counting from 0, or null after the last. */
AQLPROF_API const aqlprof_definition_t* aqlprof_catalogue_at(const aqlprof_catalogue_t* catalogue,
                                                             size_t index);

/** Finds a name, in any letter case that leaves no doubt. If there is none such, the call fails and its
 * message gives the nearest names. */
AQLPROF_API aqlprof_status_t aqlprof_catalogue_find(const aqlprof_catalogue_t* catalogue, const char* name,
                                                    const aqlprof_definition_t** definition);

/** Splits counters and metrics into the fewest passes that it can find.
 * @param catalogue Gives the names their meaning.
 * @param names Each is one request: "FETCH_SIZE", "TCC_HIT[3]", "SQ:4" or a formula. Repeats cost nothing.
 * @param name_count The length of `names`, at most 4096.
 * @param plan Receives the plan, or null on failure. */
AQLPROF_API aqlprof_status_t aqlprof_plan_create(const aqlprof_catalogue_t* catalogue,
                                                 const char* const* names, size_t name_count,
                                                 aqlprof_plan_t** plan);

/** Frees a plan. Null is allowed. */
AQLPROF_API void aqlprof_plan_destroy(aqlprof_plan_t* plan);

/** The pass at `index`, counting from 0, or null after the last. Constants such as CU_NUM need no pass. */
AQLPROF_API const aqlprof_pass_t* aqlprof_plan_pass_at(const aqlprof_plan_t* plan, size_t index);

/** What `names[index]` stands for, or null after the last. */
AQLPROF_API const aqlprof_quantity_t* aqlprof_plan_quantity_at(const aqlprof_plan_t* plan, size_t index);

/** Creates an evaluator. Keep it for all dispatches, since creating it is the costly part.
 * @param plan The plan whose passes give the samples.
 * @param agent The agent that you create the packets for, or null if you keep the one in the passes.
 * @param evaluator Receives the evaluator, or null on failure. */
AQLPROF_API aqlprof_status_t aqlprof_evaluator_create(const aqlprof_plan_t* plan,
                                                      const aqlprofile_agent_handle_t* agent,
                                                      aqlprof_evaluator_t** evaluator);

/** Frees an evaluator. Null is allowed. */
AQLPROF_API void aqlprof_evaluator_destroy(aqlprof_evaluator_t* evaluator);

/** How many samples aqlprof_evaluate() needs. */
AQLPROF_API size_t aqlprof_evaluator_sample_count(const aqlprof_evaluator_t* evaluator);

/** Describes the dispatch for the next calls of aqlprof_evaluate(). What is not given is undefined in
 * formulas.
 * @param evaluator Keeps the values.
 * @param properties Any of "duration" (in nanoseconds), "grid_size", "workgroup_size", "wave_size", "vgprs",
 *   "agprs", "sgprs", "lds_bytes" and "scratch_bytes".
 * @param property_count The length of `properties`. */
AQLPROF_API aqlprof_status_t aqlprof_evaluator_set_dispatch(aqlprof_evaluator_t* evaluator,
                                                            const aqlprof_property_t* properties,
                                                            size_t property_count);

/** Computes every quantity, and allocates nothing.
 * @param evaluator Keeps the results.
 * @param samples The values that aqlprofile_pmc_iterate_data() gives, in its order, pass after pass.
 * @param sample_count Their number. Any but aqlprof_evaluator_sample_count() is an invalid argument. */
AQLPROF_API aqlprof_status_t aqlprof_evaluate(aqlprof_evaluator_t* evaluator, const uint64_t* samples,
                                              size_t sample_count);

/** The result for the plan's `names[index]`, or null after the last. Its values are NaN at first, and each
 * aqlprof_evaluate() replaces them. */
AQLPROF_API const aqlprof_result_t* aqlprof_evaluator_result_at(const aqlprof_evaluator_t* evaluator,
                                                                size_t index);

#ifdef __cplusplus
}
#endif
#endif
