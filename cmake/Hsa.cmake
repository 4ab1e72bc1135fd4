# Finds the HSA runtime: in CMAKE_PREFIX_PATH, else in ROCM_PATH or /opt/rocm, else in the system.
# Sets AQLPROF_ROCM_PREFIXES, for finding the rest of ROCm, and AQLPROF_HSA_INCLUDE_DIR.

# AMD's instructions name folders inside a prefix, as in /opt/rocm/lib:/opt/rocm/include/hsa.
string(REPLACE ":" ";" AQLPROF_ROCM_PREFIXES "${CMAKE_PREFIX_PATH}:$ENV{CMAKE_PREFIX_PATH}:$ENV{ROCM_PATH}:/opt/rocm")
list(FILTER AQLPROF_ROCM_PREFIXES INCLUDE REGEX .)
list(TRANSFORM AQLPROF_ROCM_PREFIXES REPLACE "/(lib|lib64|include|include/hsa)/*$" "")

find_package(hsa-runtime64 REQUIRED HINTS ${AQLPROF_ROCM_PREFIXES})

# ROCR 5 names include/hsa as its include folder, and later releases name include.
get_target_property(AQLPROF_HSA_INCLUDE_DIR hsa-runtime64::hsa-runtime64 INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM AQLPROF_HSA_INCLUDE_DIR REPLACE "/include/hsa$" /include)
