/* Compiles only if the headers are valid C and the ABI's numbers and layouts hold. */
#include "aqlprofile-sdk/aql_profile_v2.h"

#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type)
#define AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)
#define IS(constant, value) _Static_assert((constant) == (value), #constant)

SIZE(hsa_ext_amd_aql_pm4_packet_t, 64);
SIZE(hsa_ven_amd_aqlprofile_event_t, 12);
SIZE(hsa_ven_amd_aqlprofile_profile_t, 80);
SIZE(hsa_ven_amd_aqlprofile_info_data_t, 32);
SIZE(hsa_ven_amd_aqlprofile_id_query_t, 16);
SIZE(aqlprofile_version_t, 12);
SIZE(aqlprofile_handle_t, 8);
SIZE(aqlprofile_agent_handle_t, 8);
SIZE(aqlprofile_buffer_desc_flags_t, 4);
SIZE(aqlprofile_agent_info_t, 24);
AT(aqlprofile_agent_info_t, xcc_num, 8);
AT(aqlprofile_agent_info_t, se_num, 12);
AT(aqlprofile_agent_info_t, cu_num, 16);
SIZE(aqlprofile_agent_info_v1_t, 32);
AT(aqlprofile_agent_info_v1_t, shader_arrays_per_se, 20);
AT(aqlprofile_agent_info_v1_t, domain, 24);
SIZE(aqlprofile_agent_info_v2_t, 96);
AT(aqlprofile_agent_info_v2_t, location_id, 28);
AT(aqlprofile_agent_info_v2_t, cu_bitmap, 32);
SIZE(aqlprofile_pmc_event_t, 16);
AT(aqlprofile_pmc_event_t, event_id, 4);
AT(aqlprofile_pmc_event_t, flags, 8);
AT(aqlprofile_pmc_event_t, block_name, 12);
SIZE(aqlprofile_pmc_profile_t, 24);
SIZE(aqlprofile_pmc_aql_packets_t, 192);
AT(aqlprofile_pmc_aql_packets_t, stop_packet, 64);
AT(aqlprofile_pmc_aql_packets_t, read_packet, 128);
SIZE(aqlprofile_att_parameter_t, 8);
SIZE(aqlprofile_att_profile_t, 24);
SIZE(aqlprofile_att_control_aql_packets_t, 128);
AT(aqlprofile_att_control_aql_packets_t, stop_packet, 64);
SIZE(aqlprofile_att_codeobj_data_t, 40);
AT(aqlprofile_att_codeobj_data_t, addr, 8);
AT(aqlprofile_att_codeobj_data_t, agent, 24);
SIZE(aqlprofile_att_buffer_status_t, 48);
AT(aqlprofile_att_buffer_status_t, data, 8);
AT(aqlprofile_att_buffer_status_t, read_size, 16);
AT(aqlprofile_att_buffer_status_t, num_swaps, 24);
AT(aqlprofile_att_buffer_status_t, needs_swap, 32);
AT(aqlprofile_att_buffer_status_t, is_too_late, 33);
AT(aqlprofile_att_buffer_status_t, error, 34);
SIZE(aqlprofile_spm_aql_packets_t, 128);
SIZE(aqlprofile_spm_buffer_desc_t, 16);
SIZE(aqlprofile_spm_parameter_t, 16);
SIZE(aqlprofile_spm_available_configuration_t, 32);
AT(aqlprofile_spm_available_configuration_t, interval.min_interval, 8);
AT(aqlprofile_spm_available_configuration_t, interval.mode, 24);
SIZE(aqlprofile_spm_profile_t, 88);
AT(aqlprofile_spm_profile_t, parameters, 32);
AT(aqlprofile_spm_profile_t, alloc_cb, 56);
AT(aqlprofile_spm_profile_t, userdata, 80);

IS(HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_MMEA, 33);
IS(HSA_VEN_AMD_AQLPROFILE_BLOCKS_NUMBER, 34);
IS(HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SIMD_SELECTION, 8);
IS(HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_ATT_BUFFER_SIZE, 10);
IS(HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_PERFCOUNTER_NAME, 242);
IS(AQLPROFILE_BLOCK_NAME_CPG, 40);
IS(AQLPROFILE_BLOCK_NAME_SQG, 53);
IS(AQLPROFILE_BLOCKS_NUMBER, 58);
IS(AQLPROFILE_MEMORY_HINT_DEVICE_NONCOHERENT, 4);
IS(AQLPROFILE_AGENT_VERSION_V2, 3);
IS(AQLPROFILE_INFO_BLOCK_ID, 5);
IS(AQLPROFILE_ATT_PARAMETER_NAME_NUM_BUFFERS, 13);
IS(AQLPROFILE_COMPUTE_VERSION(1, 2, 3), 10203);
