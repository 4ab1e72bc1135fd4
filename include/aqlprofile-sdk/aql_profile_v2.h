/** @file
 * The `aqlprofile_*` API of libhsa-amd-aqlprofile64.so: packets for counters, thread traces and streams.
 *
 * Every call may be made from any thread. After a failure, hsa_ven_amd_aqlprofile_error_string() gives the
 * cause to the thread that made the call. The library fills in the body of a packet; its header and
 * completion signal are the caller's. */
#ifndef AQLPROFILE_SDK_AQL_PROFILE_V2_H
#define AQLPROFILE_SDK_AQL_PROFILE_V2_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "aql_profile_v1.h"
#include "aqlprofile-sdk/version.h"

#ifdef __cplusplus
extern "C" {
#endif

/** @defgroup aqlprofile_version Version
 * @{ */

/** The version of the library that is loaded. */
typedef struct {
  uint32_t major;
  uint32_t minor;
  uint32_t patch;
} aqlprofile_version_t;

/** Stores the library's version. */
hsa_status_t aqlprofile_get_version(aqlprofile_version_t* version);

/** @} */
/** @defgroup aqlprofile_memory Memory
 * @{ */

/** Names a set of packets and owns their buffers. 0 is never a valid handle. */
typedef struct {
  uint64_t handle;
} aqlprofile_handle_t;

/** The kind of memory that suits a buffer. */
typedef enum {
  AQLPROFILE_MEMORY_HINT_NONE = 0,
  AQLPROFILE_MEMORY_HINT_HOST = 1,
  AQLPROFILE_MEMORY_HINT_DEVICE_UNCACHED = 2, /**< Counter results: use the kernel-argument pool. */
  AQLPROFILE_MEMORY_HINT_DEVICE_COHERENT = 3,
  AQLPROFILE_MEMORY_HINT_DEVICE_NONCOHERENT = 4, /**< Commands, or with no host access trace data. */
  AQLPROFILE_MEMORY_HINT_LAST = 5
} aqlprofile_memory_hint_t;

/** What the library needs of a buffer. */
typedef union {
  uint32_t raw;
  __extension__ struct {
    uint32_t device_access : 1; /**< The GPU reads or writes it. */
    uint32_t host_access : 1;   /**< The CPU reads or writes it. */
    uint32_t memory_hint : 6;   /**< An aqlprofile_memory_hint_t. */
    uint32_t _reserved : 24;
  };
} aqlprofile_buffer_desc_flags_t;

/** Allocates `size` bytes, which need not be cleared. Trace data should be aligned to 4 KiB. */
typedef hsa_status_t (*aqlprofile_memory_alloc_callback_t)(void** memory, uint64_t size,
                                                           aqlprofile_buffer_desc_flags_t needs, void* user);
/** Frees what the allocation callback gave. */
typedef void (*aqlprofile_memory_dealloc_callback_t)(void* memory, void* user);
/** Copies between the host's memory and an allocated buffer, as hsa_memory_copy() does. */
typedef hsa_status_t (*aqlprofile_memory_copy_t)(void* to, const void* from, size_t size, void* user);

/** @} */
/** @defgroup aqlprofile_agents Agents
 * @{ */

/** Names a registered agent. It stays valid for the life of the process. */
typedef struct {
  uint64_t handle;
} aqlprofile_agent_handle_t;

/** Says which record aqlprofile_register_agent_info() is given. */
typedef enum {
  AQLPROFILE_AGENT_VERSION_NONE = 0,
  AQLPROFILE_AGENT_VERSION_V0 = 1, /**< aqlprofile_agent_info_t */
  AQLPROFILE_AGENT_VERSION_V1 = 2, /**< aqlprofile_agent_info_v1_t */
  AQLPROFILE_AGENT_VERSION_V2 = 3, /**< aqlprofile_agent_info_v2_t */
  AQLPROFILE_AGENT_VERSION_LAST = 4
} aqlprofile_agent_version_t;

/** A GPU's target and topology. */
typedef struct {
  const char* agent_gfxip;       /**< The target, such as "gfx942". */
  uint32_t xcc_num;              /**< Compute dies; 1 on most GPUs. */
  uint32_t se_num;               /**< Shader engines, over all XCCs. */
  uint32_t cu_num;               /**< Active compute units, over all XCCs. */
  uint32_t shader_arrays_per_se; /**< Shader arrays in each engine. */
} aqlprofile_agent_info_t;

/** Adds the PCI address, by which the driver is asked for register bases and fused-off units. */
typedef struct {
  const char* agent_gfxip;       /**< As in aqlprofile_agent_info_t, like the next four. */
  uint32_t xcc_num;              /**< Compute dies. */
  uint32_t se_num;               /**< Engines in all. */
  uint32_t cu_num;               /**< Compute units in all. */
  uint32_t shader_arrays_per_se; /**< Arrays in an engine. */
  uint32_t domain;               /**< The PCI domain. */
  uint32_t location_id;          /**< `bus << 8 | device << 3 | function` */
} aqlprofile_agent_info_v1_t;

#define AQLPROFILE_DRM_CU_BITMAP_NUM_SE 4
#define AQLPROFILE_DRM_CU_BITMAP_NUM_SA_PER_SE 4

/** The active compute units as the driver lists them: array `a` of engine `s` is at
 * `bits[s % 4][a + 2 * (s / 4)]`. All zero means unknown. */
typedef struct {
  uint32_t bits[AQLPROFILE_DRM_CU_BITMAP_NUM_SE][AQLPROFILE_DRM_CU_BITMAP_NUM_SA_PER_SE];
} aqlprofile_cu_bitmap_t;

/** Adds the active compute units. */
typedef struct {
  const char* agent_gfxip;          /**< As in aqlprofile_agent_info_v1_t, like the next six. */
  uint32_t xcc_num;                 /**< Compute dies. */
  uint32_t se_num;                  /**< Engines in all. */
  uint32_t cu_num;                  /**< Compute units in all. */
  uint32_t shader_arrays_per_se;    /**< Arrays in an engine. */
  uint32_t domain;                  /**< The PCI domain. */
  uint32_t location_id;             /**< The rest of the PCI address. */
  aqlprofile_cu_bitmap_t cu_bitmap; /**< Used on gfx10 and later. */
} aqlprofile_agent_info_v2_t;

/** Copies a record. Any agent may be registered, a CPU too: one that cannot be profiled is refused when it is
 * first used. */
hsa_status_t aqlprofile_register_agent_info(aqlprofile_agent_handle_t* agent, const void* record,
                                            aqlprofile_agent_version_t version);

/** aqlprofile_register_agent_info() with AQLPROFILE_AGENT_VERSION_V0. */
hsa_status_t aqlprofile_register_agent(aqlprofile_agent_handle_t* agent,
                                       const aqlprofile_agent_info_t* record);

/** @} */
/** @defgroup aqlprofile_counters Counters
 * @{ */

/** Blocks beyond those of hsa_ven_amd_aqlprofile_block_name_t. Cast them to that type. */
typedef enum {
  AQLPROFILE_BLOCK_NAME_RESERVED_0 = 34,
  AQLPROFILE_BLOCK_NAME_RESERVED_1 = 35,
  AQLPROFILE_BLOCK_NAME_RESERVED_2 = 36,
  AQLPROFILE_BLOCK_NAME_RESERVED_3 = 37,
  AQLPROFILE_BLOCK_NAME_RESERVED_4 = 38,
  AQLPROFILE_BLOCK_NAME_RESERVED_5 = 39,
  AQLPROFILE_BLOCK_NAME_CPG = 40,
  AQLPROFILE_BLOCK_NAME_RLC = 41,
  AQLPROFILE_BLOCK_NAME_CHA = 42,
  AQLPROFILE_BLOCK_NAME_CHC = 43,
  AQLPROFILE_BLOCK_NAME_GC_CANE = 44,
  AQLPROFILE_BLOCK_NAME_GC_FFBM = 45,
  AQLPROFILE_BLOCK_NAME_GC_L2TLB = 46,
  AQLPROFILE_BLOCK_NAME_GC_UTCL1 = 47,
  AQLPROFILE_BLOCK_NAME_GC_UTCL2 = 48,
  AQLPROFILE_BLOCK_NAME_GC_VML2 = 49,
  AQLPROFILE_BLOCK_NAME_GC_VML2_SPM = 50,
  AQLPROFILE_BLOCK_NAME_GCEA_SE = 51,
  AQLPROFILE_BLOCK_NAME_GRBMH = 52,
  AQLPROFILE_BLOCK_NAME_SQG = 53,
  AQLPROFILE_BLOCK_NAME_RESERVED_6 = 54,
  AQLPROFILE_BLOCK_NAME_RESERVED_7 = 55,
  AQLPROFILE_BLOCK_NAME_RESERVED_8 = 56,
  AQLPROFILE_BLOCK_NAME_RESERVED_9 = 57,
  AQLPROFILE_BLOCK_NAME_GLARBA = 54,
  AQLPROFILE_BLOCK_NAME_GLARBC = 55,
  AQLPROFILE_BLOCK_NAME_GRBMA = 56,
  AQLPROFILE_BLOCK_NAME_GC_NHTTLB = 57,
  AQLPROFILE_BLOCKS_NUMBER = 58
} aqlprofile_block_name_t;

/** Makes an SQ counter add up a level, such as the waves in flight, over time. gfx12 has none. */
typedef enum {
  AQLPROFILE_ACCUMULATION_NONE = 0,
  AQLPROFILE_ACCUMULATION_LO_RES = 1, /**< Every fourth cycle. */
  AQLPROFILE_ACCUMULATION_HI_RES = 2, /**< Every cycle. */
  AQLPROFILE_ACCUMULATION_LAST = 3
} aqlprofile_accumulation_type_t;

/** Options of an event: `sq_flags.accum` for counters of block SQ, and `spm_flags.depth` for a stream. */
typedef union {
  uint32_t raw;
  struct {
    uint32_t accum : 3; /**< An aqlprofile_accumulation_type_t. */
    uint32_t _reserved : 25;
    uint32_t depth : 4;
  } sq_flags;
  struct {
    uint32_t _reserved : 28;
    uint32_t depth : 4; /**< An aqlprofile_spm_depth_t. */
  } spm_flags;
} aqlprofile_pmc_event_flags_t;

/** One thing to count, in one instance of a block. */
typedef struct {
  uint32_t block_index;                           /**< The instance. */
  uint32_t event_id;                              /**< The value for the counter's select field. */
  aqlprofile_pmc_event_flags_t flags;             /**< Usually zero. */
  hsa_ven_amd_aqlprofile_block_name_t block_name; /**< The block. */
} aqlprofile_pmc_event_t;

/** The events to count together on one agent. */
typedef struct {
  aqlprofile_agent_handle_t agent;      /**< A registered GPU. */
  const aqlprofile_pmc_event_t* events; /**< Copied by the library. */
  uint32_t event_count;                 /**< At most 4096. */
} aqlprofile_pmc_profile_t;

/** Questions for aqlprofile_get_pmc_info(), which answers only the two that are described. */
typedef enum {
  AQLPROFILE_INFO_COMMAND_BUFFER_SIZE = 0,
  AQLPROFILE_INFO_PMC_DATA_SIZE = 1,
  AQLPROFILE_INFO_PMC_DATA = 2,
  AQLPROFILE_INFO_BLOCK_COUNTERS = 4, /**< `uint32_t`: counters per instance in the block of `events[0]`. */
  AQLPROFILE_INFO_BLOCK_ID = 5, /**< hsa_ven_amd_aqlprofile_id_query_t: id and instances, given a name. */
  AQLPROFILE_INFO_ENABLE_CMD = 6,
  AQLPROFILE_INFO_DISABLE_CMD = 7
} aqlprofile_pmc_info_type_t;

/** Submit start, the work, read, and stop. Read may be repeated, and gives totals since start. */
typedef struct {
  hsa_ext_amd_aql_pm4_packet_t start_packet; /**< Resets the counters and starts them. */
  hsa_ext_amd_aql_pm4_packet_t stop_packet;  /**< Stops them, and stores nothing. */
  hsa_ext_amd_aql_pm4_packet_t read_packet;  /**< Stores their values. */
} aqlprofile_pmc_aql_packets_t;

/** Receives one sample. Return HSA_STATUS_INFO_BREAK to end the walk, or an error to have it returned. */
typedef hsa_status_t (*aqlprofile_pmc_data_callback_t)(aqlprofile_pmc_event_t event, uint64_t sample_id,
                                                       uint64_t value, void* user);
/** Receives one dimension: XCD, AID, SE, SA, WGP or INSTANCE. */
typedef hsa_status_t (*aqlprofile_eventname_callback_t)(int id, const char* name, void* user);
/** Receives a sample's coordinate in one dimension. The last dimension changes fastest. */
typedef hsa_status_t (*aqlprofile_coordinate_callback_t)(int position, int id, int extent, int coordinate,
                                                         const char* name, void* user);

/** Answers a question about a block of the profile's agent. */
hsa_status_t aqlprofile_get_pmc_info(const aqlprofile_pmc_profile_t* profile,
                                     aqlprofile_pmc_info_type_t question, void* answer);

/** Says whether the agent can count the event. If it cannot, the status is an error too. */
hsa_status_t aqlprofile_validate_pmc_event(aqlprofile_agent_handle_t agent,
                                           const aqlprofile_pmc_event_t* event, bool* valid);

/** Allocates the buffers and builds the packets, which may be submitted any number of times. After a failure
 * nothing stays allocated. */
hsa_status_t aqlprofile_pmc_create_packets(aqlprofile_handle_t* created,
                                           aqlprofile_pmc_aql_packets_t* packets,
                                           aqlprofile_pmc_profile_t request,
                                           aqlprofile_memory_alloc_callback_t allocate,
                                           aqlprofile_memory_dealloc_callback_t release,
                                           aqlprofile_memory_copy_t copy, void* user);

/** Visits what the last read packet stored: XCC by XCC, event by event, then by engine, array and WGP. Events
 * keep their order, unless one has flags: then they are sorted by block, instance, id and flags. */
hsa_status_t aqlprofile_pmc_iterate_data(aqlprofile_handle_t packets, aqlprofile_pmc_data_callback_t visit,
                                         void* user);

/** Copies the values that aqlprofile_pmc_iterate_data() would visit, in its order, with no callbacks. That
 * order is fixed for the life of the packets. This call is aqlprof's own: AMD's library lacks it.
 * @param packets From aqlprofile_pmc_create_packets().
 * @param[out] values May be null, to ask for the number of samples alone.
 * @param[in,out] count The room in `values`, then the number of samples. Too little room gives
 *   HSA_STATUS_ERROR_OUT_OF_RESOURCES. */
hsa_status_t aqlprofile_pmc_get_values(aqlprofile_handle_t packets, uint64_t* values, uint64_t* count);

/** Frees the buffers. An unknown handle is ignored. */
void aqlprofile_pmc_delete_packets(aqlprofile_handle_t packets);

/** Visits every dimension that a sample can have. */
hsa_status_t aqlprofile_iterate_event_ids(aqlprofile_eventname_callback_t visit, void* user);

/** Says where a sample was counted, given the event and id that came with it. */
hsa_status_t aqlprofile_iterate_event_coord(aqlprofile_agent_handle_t agent, aqlprofile_pmc_event_t counted,
                                            uint64_t sample_id, aqlprofile_coordinate_callback_t visit,
                                            void* user);

/** @} */
/** @defgroup aqlprofile_trace Thread trace
 * @{ */

/** Parameters beyond those of hsa_ven_amd_aqlprofile_parameter_name_t. Cast them to that type. */
typedef enum {
  AQLPROFILE_ATT_PARAMETER_NAME_BUFFER_SIZE_HIGH = 11, /**< Bits 32 to 63 of the buffer's size in bytes. */
  AQLPROFILE_ATT_PARAMETER_NAME_RT_TIMESTAMP = 12,     /**< An aqlprofile_att_parameter_rt_timestamp_t. */
  AQLPROFILE_ATT_PARAMETER_NAME_NUM_BUFFERS = 13       /**< From 2 to 64 for double buffering. */
} aqlprofile_att_parameter_name_ext_t;

/** Whether the trace relates its cycles to the real-time clock. It does by default. */
typedef enum {
  AQLPROFILE_ATT_PARAMETER_RT_TIMESTAMP_DEFAULT = 0,
  AQLPROFILE_ATT_PARAMETER_RT_TIMESTAMP_ENABLE = 1,
  AQLPROFILE_ATT_PARAMETER_RT_TIMESTAMP_DISABLE = 2
} aqlprofile_att_parameter_rt_timestamp_t;

/** One setting of a trace. */
typedef struct {
  hsa_ven_amd_aqlprofile_parameter_name_t parameter_name; /**< Which setting. */
  __extension__ union {
    uint32_t value;
    __extension__ struct {
      uint32_t counter_id : 28; /**< For PERFCOUNTER_NAME: the SQ event. */
      uint32_t simd_mask : 4;   /**< For PERFCOUNTER_NAME: the SIMDs that count it. */
    };
  };
} aqlprofile_att_parameter_t;

/** What to trace. */
typedef struct {
  hsa_agent_t agent;                            /**< An HSA agent, not a registered one. */
  const aqlprofile_att_parameter_t* parameters; /**< A later value replaces an earlier one. */
  uint32_t parameter_count;                     /**< At most 4096. */
} aqlprofile_att_profile_t;

/** Submit start, the work, and stop. */
typedef struct {
  hsa_ext_amd_aql_pm4_packet_t start_packet; /**< Starts tracing into empty buffers. */
  hsa_ext_amd_aql_pm4_packet_t stop_packet;  /**< Stops, and stores how much each engine wrote. */
} aqlprofile_att_control_aql_packets_t;

/** A code object that is loaded or unloaded. */
typedef struct {
  uint64_t id;            /**< The caller's name for it. */
  uint64_t addr;          /**< Where it is loaded. */
  uint64_t size;          /**< How many bytes it takes there. */
  hsa_agent_t agent;      /**< The GPU that is traced. */
  uint32_t isUnload : 1;  /**< It is being unloaded. */
  uint32_t fromStart : 1; /**< It was loaded before the trace started. */
} aqlprofile_att_codeobj_data_t;

/** What a query packet found. */
typedef struct {
  uint64_t _size;       /**< Set to 40, the number of bytes that the library writes. */
  void* data;           /**< With `needs_swap`: the full buffer, in the GPU's memory. */
  uint64_t read_size;   /**< With `needs_swap`: its size. */
  uint64_t num_swaps;   /**< With `needs_swap`: the number of swaps before this one. */
  bool needs_swap;      /**< Submit swap packet `num_swaps` modulo their number, and copy `data`. */
  bool is_too_late;     /**< The GPU has dropped data for want of a buffer. */
  bool error;           /**< Always false: errors are statuses. */
  uint64_t read_offset; /**< Never written: see aqlprofile_att_get_read_offset(). */
} aqlprofile_att_buffer_status_t;

/** Receives one engine's trace. Return HSA_STATUS_INFO_BREAK to end the walk, or an error to have it
 * returned. */
typedef hsa_status_t (*aqlprofile_att_data_callback_t)(uint32_t engine, void* bytes, uint64_t size,
                                                       void* user);

/** Allocates the buffers and builds the packets. After a failure nothing stays allocated. */
hsa_status_t aqlprofile_att_create_packets(aqlprofile_handle_t* created,
                                           aqlprofile_att_control_aql_packets_t* packets,
                                           aqlprofile_att_profile_t request,
                                           aqlprofile_memory_alloc_callback_t allocate,
                                           aqlprofile_memory_dealloc_callback_t release,
                                           aqlprofile_memory_copy_t copy, void* user);

/** After the stop packet, visits a host copy of each selected engine's trace, which lasts for the visit. With
 * double buffering it visits what has not been handed over yet, in the GPU's memory.
 *
 * All that was captured is delivered even when the status is HSA_STATUS_ERROR_OUT_OF_RESOURCES (a buffer
 * filled up) or HSA_STATUS_ERROR_EXCEPTION (the GPU could not write to one). */
hsa_status_t aqlprofile_att_iterate_data(aqlprofile_handle_t packets, aqlprofile_att_data_callback_t visit,
                                         void* user);

/** Frees the buffers of a trace or of a marker. An unknown handle is ignored. */
void aqlprofile_att_delete_packets(aqlprofile_handle_t packets);

/** Builds a packet that records a code object in a running trace. */
hsa_status_t aqlprofile_att_codeobj_marker(hsa_ext_amd_aql_pm4_packet_t* marker, aqlprofile_handle_t* created,
                                           aqlprofile_att_codeobj_data_t object,
                                           aqlprofile_memory_alloc_callback_t allocate,
                                           aqlprofile_memory_dealloc_callback_t release, void* user);

/** Gives the packets of a double-buffered trace.
 * @param[out] prefix If not 0, eight bytes to put before the trace's data.
 * @param[out] query Stores the state that aqlprofile_att_update_buffer_status() reads.
 * @param[out] swaps Pointers to the caller's packets, which are filled in.
 * @param[in,out] swap_count The room in `swaps`, then the number used. Twice the buffers is always enough.
 * @param packets A trace with NUM_BUFFERS above 1.
 * @param engine The engine that is traced.
 * @param flags Not used. */
hsa_status_t aqlprofile_att_get_buffer_packets(uint64_t* prefix, hsa_ext_amd_aql_pm4_packet_t* query,
                                               hsa_ext_amd_aql_pm4_packet_t** swaps, uint64_t* swap_count,
                                               aqlprofile_handle_t packets, int engine, int flags);

/** After the query packet has completed, says whether a buffer is full. Each query reports a swap once. */
hsa_status_t aqlprofile_att_update_buffer_status(aqlprofile_att_buffer_status_t* status,
                                                 aqlprofile_handle_t packets, int engine, int flags);

/** The `read_offset` of the last swap that aqlprofile_att_update_buffer_status() reported; only gfx9 has one
 * that is not 0. This call is aqlprof's own: AMD's library lacks it. */
hsa_status_t aqlprofile_att_get_read_offset(uint64_t* read_offset, aqlprofile_handle_t packets, int engine);

/** @} */
/** @defgroup aqlprofile_stream Streaming counters
 * @{ */

/** The width of a streamed value. By default it is 16 bits, but 32 in gfx9's SQ and gfx12's SQG, which have
 * no other. */
typedef enum {
  AQLPROFILE_SPM_DEPTH_NONE = 0,
  AQLPROFILE_SPM_DEPTH_16_BITS = 1,
  AQLPROFILE_SPM_DEPTH_32_BITS = 2,
  AQLPROFILE_SPM_DEPTH_64_BITS = 3 /**< No GPU has it. */
} aqlprofile_spm_depth_t;

/** The settings of a stream. */
typedef enum {
  AQLPROFILE_SPM_PARAMETER_TYPE_BUFFER_SIZE = 0,     /**< Bytes of the host's memory; 64 MiB by default. */
  AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL = 1, /**< Cycles; 8192 by default. gfx9 rounds it to 32. */
  AQLPROFILE_SPM_PARAMETER_TYPE_TIMEOUT = 2,         /**< Milliseconds that samples may wait for delivery. */
  AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_MODE = 3,     /**< An aqlprofile_spm_parameter_interval_mode_t. */
  AQLPROFILE_SPM_PARAMETER_TYPE_LAST = 4
} aqlprofile_spm_parameter_type_t;

/** The clock whose cycles the interval counts. */
typedef enum {
  AQLPROFILE_SPM_PARAMETER_SAMPLE_MODE_SCLK = 0,  /**< The shader clock, which is the default. */
  AQLPROFILE_SPM_PARAMETER_SAMPLE_MODE_REFCLK = 1 /**< The reference clock; gfx12 only. */
} aqlprofile_spm_parameter_interval_mode_t;

/** One setting of a stream. */
typedef struct {
  aqlprofile_spm_parameter_type_t type; /**< Which setting. */
  uint64_t value;                       /**< A later value replaces an earlier one. */
} aqlprofile_spm_parameter_t;

/** The sample intervals that one clock allows. */
typedef struct {
  uint64_t min_interval;                         /**< In cycles. */
  uint64_t max_interval;                         /**< In cycles. */
  aqlprofile_spm_parameter_interval_mode_t mode; /**< The clock. */
} aqlprofile_spm_interval_range_t;

/** The values that a GPU allows for one setting. */
typedef struct aqlprofile_spm_available_configuration_t {
  aqlprofile_spm_parameter_type_t type;     /**< Always AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL. */
  aqlprofile_spm_interval_range_t interval; /**< Its range. */
} aqlprofile_spm_available_configuration_t;

/** What to stream. */
typedef struct {
  aqlprofile_agent_handle_t aql_agent;    /**< A registered GPU. */
  hsa_agent_t hsa_agent;                  /**< The same GPU, as the runtime knows it. */
  const aqlprofile_pmc_event_t* events;   /**< One for each instance of a block that is to count. */
  size_t event_count;                     /**< At most 4096. */
  aqlprofile_spm_parameter_t* parameters; /**< Only read. */
  size_t parameter_count;                 /**< At most 4096. */
  size_t reserved;                        /**< Not used. */
  aqlprofile_memory_alloc_callback_t
      alloc_cb; /**< Asked for commands, and for a buffer of the host's alone. */
  aqlprofile_memory_dealloc_callback_t dealloc_cb; /**< Frees both. */
  aqlprofile_memory_copy_t memcpy_cb;              /**< Stores the commands. */
  void* userdata;                                  /**< Passed to these three. */
} aqlprofile_spm_profile_t;

/** After aqlprofile_spm_start(), submit start, the work, and stop. */
typedef struct {
  hsa_ext_amd_aql_pm4_packet_t start_packet; /**< Starts sampling. */
  hsa_ext_amd_aql_pm4_packet_t stop_packet;  /**< Stops it. */
} aqlprofile_spm_aql_packets_t;

/** The layout of a stream's samples. A copy of its bytes decodes the stream anywhere, with no GPU. */
typedef struct {
  void* data;  /**< Lasts until the packets are deleted. */
  size_t size; /**< In bytes. */
} aqlprofile_spm_buffer_desc_t;

/** The number of the XCC that samples come from. */
typedef size_t aqlprofile_spm_buffer_handle_t;

/** The numbers of the bits in a data callback's flags. */
typedef enum {
  AQLPROFILE_SPM_DATA_FLAGS_DATA_LOSS = 0 /**< Samples of this XCC may be missing. */
} aqlprofile_spm_data_flags_t;

/** Questions for aqlprofile_spm_decode_query(). */
typedef enum aqlprofile_spm_decode_query_t {
  AQLPROFILE_SPM_DECODE_QUERY_SEG_SIZE = 0, /**< The bytes in one sample of one XCC. */
  AQLPROFILE_SPM_DECODE_QUERY_NUM_XCC = 1,
  AQLPROFILE_SPM_DECODE_QUERY_EVENT_COUNT = 2,
  AQLPROFILE_SPM_DECODE_QUERY_COUNTER_MAP_BYTE_OFFSET =
      3, /**< Where the descriptor lists the events' words. */
  AQLPROFILE_SPM_DECODE_QUERY_LAST = 4
} aqlprofile_spm_decode_query_t;

/** Receives whole samples of one XCC, which last for the call, on a thread of the library. `size` is 0 if
 * there is only a loss to report. It may decode them, but may not start, stop or delete a stream. */
typedef void (*aqlprofile_spm_data_callback_t)(aqlprofile_spm_buffer_handle_t xcc, void* data, size_t size,
                                               int flags, void* user);
/** Receives what event number `index` counted at one place since the sample before. The value is UINT64_MAX
 * if the counter was clamped at its largest. aqlprofile_spm_decode_shader_engine() unpacks the place. */
typedef void (*aqlprofile_spm_decode_callback_v1_t)(uint64_t timestamp, uint64_t value, uint64_t index,
                                                    int place, void* user);
/** Receives all of a GPU's ranges. */
typedef hsa_status_t (*aqlprofile_spm_available_configurations_cb_t)(
    const aqlprofile_spm_available_configuration_t* ranges, size_t count, void* user);

/** Says whether aqlprofile_spm_create_packets() accepts this event on its own. If not, the error string says
 * why. */
bool aqlprofile_spm_is_event_supported(aqlprofile_agent_handle_t agent, aqlprofile_pmc_event_t event);

/** Gives the sample intervals of each clock. A GPU that cannot stream gives HSA_STATUS_ERROR_INVALID_AGENT.
 */
hsa_status_t aqlprofile_spm_query_agent_configurations(aqlprofile_agent_handle_t agent,
                                                       aqlprofile_spm_available_configurations_cb_t visit,
                                                       void* user);

/** Allocates the buffers and builds the packets, which may be submitted any number of times. After a failure
 * nothing stays allocated. `flags` is not used. */
hsa_status_t aqlprofile_spm_create_packets(aqlprofile_handle_t* created,
                                           aqlprofile_spm_buffer_desc_t* descriptor,
                                           aqlprofile_spm_aql_packets_t* packets,
                                           aqlprofile_spm_profile_t request, size_t flags);

/** Takes the GPU's stream from the driver, and starts to deliver its samples. Call it before the start packet
 * runs. */
hsa_status_t aqlprofile_spm_start(aqlprofile_handle_t packets, aqlprofile_spm_data_callback_t receive,
                                  void* user);

/** After the stop packet, delivers the last samples and gives the stream back. No callback follows it. */
hsa_status_t aqlprofile_spm_stop(aqlprofile_handle_t packets);

/** Stops the stream if it is running, and frees the buffers. An unknown handle is ignored. */
void aqlprofile_spm_delete_packets(aqlprofile_handle_t packets);

/** Visits the values in `data`: by sample, event, engine, array and WGP. If it ends inside a sample, the
 * whole ones are visited and the status is HSA_STATUS_ERROR_INVALID_ARGUMENT. */
hsa_status_t aqlprofile_spm_decode_stream_v1(aqlprofile_spm_buffer_desc_t descriptor,
                                             aqlprofile_spm_decode_callback_v1_t visit, void* data,
                                             size_t size, void* user);

/** Decodes `data` with no callbacks. Each sample gives its timestamp, and then the values that
 * aqlprofile_spm_decode_stream_v1() would visit, whose events and places are the same in every sample.
 * `values` and `count` are as in aqlprofile_pmc_get_values(). This call is aqlprof's own: AMD's library lacks
 * it. */
hsa_status_t aqlprofile_spm_get_values(aqlprofile_spm_buffer_desc_t descriptor, const void* data, size_t size,
                                       uint64_t* values, uint64_t* count);

/** Answers a question about a descriptor. */
hsa_status_t aqlprofile_spm_decode_query(aqlprofile_spm_buffer_desc_t descriptor,
                                         aqlprofile_spm_decode_query_t question, uint64_t* answer);

/** Unpacks a value's place within its XCC. All three are -1 for a block outside the shader engines. */
hsa_status_t aqlprofile_spm_decode_shader_engine(int place, int* engine, int* array, int* wgp);

/** @} */

#ifdef __cplusplus
}
#endif
#endif
