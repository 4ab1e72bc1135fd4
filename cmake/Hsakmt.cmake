# Finds hsakmt, through which the command asks the driver for its GPUs.
find_package(hsakmt REQUIRED HINTS ${AQLPROF_ROCM_PREFIXES})

# Later releases keep hsakmt.h in a folder of its own, which their package does not name.
get_target_property(hsakmt_folders hsakmt::hsakmt INTERFACE_INCLUDE_DIRECTORIES)
find_path(hsakmt_headers hsakmt.h HINTS ${hsakmt_folders} PATH_SUFFIXES hsakmt NO_DEFAULT_PATH NO_CACHE REQUIRED)
target_include_directories(hsakmt::hsakmt INTERFACE ${hsakmt_headers})
