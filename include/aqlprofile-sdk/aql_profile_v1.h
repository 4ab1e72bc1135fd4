/** @file
 * ROCR's header for the `hsa_ven_amd_aqlprofile_*` API, with what its releases before 6.1 lack.
 *
 * The function table of those releases has ten slots, so link the library or use dlsym() for the three
 * functions that are declared here. */
#ifndef AQLPROFILE_SDK_AQL_PROFILE_V1_H
#define AQLPROFILE_SDK_AQL_PROFILE_V1_H

#include <hsa/hsa.h>
#include <hsa/hsa_ven_amd_aqlprofile.h>

/* No macro tells the releases apart, but this header arrived with the additions. */
#if !__has_include(<hsa/hsa_amd_tool.h>)

#define HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_UMC ((hsa_ven_amd_aqlprofile_block_name_t)32)
#define HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_MMEA ((hsa_ven_amd_aqlprofile_block_name_t)33)
#define HSA_VEN_AMD_AQLPROFILE_BLOCKS_NUMBER ((hsa_ven_amd_aqlprofile_block_name_t)34)

/** Gives a number the type of a parameter's name. */
#define AQLPROFILE_V1_PARAMETER(number) ((hsa_ven_amd_aqlprofile_parameter_name_t)(number))
/** What to trace in detail: a mask of SIMDs on gfx9, and one SIMD on later GPUs. */
#define HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SIMD_SELECTION AQLPROFILE_V1_PARAMETER(8)
/** If not 0, instructions are left out of the trace. */
#define HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_OCCUPANCY_MODE AQLPROFILE_V1_PARAMETER(9)
/** Bits 0 to 31 of the trace buffer's size in bytes. */
#define HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_ATT_BUFFER_SIZE AQLPROFILE_V1_PARAMETER(10)
/** On gfx9, the CUs whose counters go into the trace. */
#define HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_PERFCOUNTER_MASK AQLPROFILE_V1_PARAMETER(240)
/** On gfx9, the period of the trace's counter samples. */
#define HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_PERFCOUNTER_CTRL AQLPROFILE_V1_PARAMETER(241)
/** On gfx9, an SQ event to count inside the trace. It may be repeated. */
#define HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_PERFCOUNTER_NAME AQLPROFILE_V1_PARAMETER(242)

#ifdef __cplusplus
extern "C" {
#endif

/** The type that a marker carries beside its data. */
typedef enum {
  HSA_VEN_AMD_AQLPROFILE_ATT_CHANNEL_0 = 0,
  HSA_VEN_AMD_AQLPROFILE_ATT_CHANNEL_1 = 1,
  HSA_VEN_AMD_AQLPROFILE_ATT_CHANNEL_2 = 2,
  HSA_VEN_AMD_AQLPROFILE_ATT_CHANNEL_3 = 3
} hsa_ven_amd_aqlprofile_att_marker_channel_t;

/** Receives one dimension. */
typedef hsa_status_t (*hsa_ven_amd_aqlprofile_eventname_callback_t)(int id, const char* name);
/** Receives a sample's coordinate in one dimension. */
typedef hsa_status_t (*hsa_ven_amd_aqlprofile_coordinate_callback_t)(int position, int id, int extent,
                                                                     int coordinate, const char* name,
                                                                     void* user);

/** Visits every dimension that a sample can have. */
hsa_status_t hsa_ven_amd_aqlprofile_iterate_event_ids(hsa_ven_amd_aqlprofile_eventname_callback_t visit);

/** Says where a sample was counted. Sample ids repeat on each XCC, so only a call from within the data
 * callback can give the XCC; any other gives 0. */
hsa_status_t hsa_ven_amd_aqlprofile_iterate_event_coord(hsa_agent_t gpu,
                                                        hsa_ven_amd_aqlprofile_event_t counted,
                                                        uint32_t sample,
                                                        hsa_ven_amd_aqlprofile_coordinate_callback_t visit,
                                                        void* user);

/** Builds a packet that puts `word` into a running trace. It overwrites the profile's command buffer; with
 * none, it only stores the size that is needed. */
hsa_status_t hsa_ven_amd_aqlprofile_att_marker(hsa_ven_amd_aqlprofile_profile_t* own_profile,
                                               hsa_ext_amd_aql_pm4_packet_t* marker, uint32_t word,
                                               hsa_ven_amd_aqlprofile_att_marker_channel_t channel);

#ifdef __cplusplus
}
#endif
#endif
#endif
