# Compiles OpenCL C kernels for AMD GPUs. Sets AQLPROF_KERNEL_TARGETS to those that the compiler knows.
include_guard()

set(AQLPROF_KERNEL_COMPILER "" CACHE FILEPATH "The clang that compiles GPU kernels; if empty, the newest")
# Every ROCR from 5.2 on loads code objects of version 4.
set(AQLPROF_KERNEL_FLAGS -x cl -cl-no-stdinc --target=amdgcn-amd-amdhsa -mcode-object-version=4 -nogpulib -O2)

# A newer clang knows more targets, and any needs its lld. The choice is not cached, so that one
# which is installed later is taken up.
foreach(name amdclang clang-22 clang-21 clang-20 clang-19 clang-18 clang-17 clang-16 clang-15 clang-14 clang)
  unset(candidate)
  find_program(candidate ${name} HINTS ${AQLPROF_ROCM_PREFIXES} PATH_SUFFIXES bin NO_CACHE)
  if(candidate AND NOT AQLPROF_KERNEL_COMPILER)
    execute_process(COMMAND ${candidate} ${AQLPROF_KERNEL_FLAGS} -mcpu=gfx900 /dev/null
      -o ${PROJECT_BINARY_DIR}/empty.hsaco RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed)
      set(AQLPROF_KERNEL_COMPILER ${candidate})
    endif()
  endif()
endforeach()

set(AQLPROF_KERNEL_TARGETS "")
if(AQLPROF_KERNEL_COMPILER)
  execute_process(COMMAND ${AQLPROF_KERNEL_COMPILER} --target=amdgcn-amd-amdhsa -nogpulib --print-supported-cpus
    OUTPUT_VARIABLE known ERROR_VARIABLE known)
  string(REGEX MATCHALL "gfx(9[0-9][0-9a-f]|1[01][0-9][0-9]|120[0-9])" AQLPROF_KERNEL_TARGETS "${known}")
  list(REMOVE_DUPLICATES AQLPROF_KERNEL_TARGETS)
else()
  message(WARNING "No clang with lld was found, so the examples and `aqlprof selftest` get no GPU kernels.")
endif()

# aqlprof_add_kernel(NAME SOURCE [TARGETS gfx...] [OPTIONS flags...]) adds the build target NAME. It makes one
# code object for each GPU target, <NAME_DIR>/<target>.hsaco, and sets NAME_DIR and NAME_FILES.
function(aqlprof_add_kernel name source)
  cmake_parse_arguments(ARG "" "" "TARGETS;OPTIONS" ${ARGN})
  cmake_path(ABSOLUTE_PATH source)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.kernels)
  file(MAKE_DIRECTORY ${folder})
  set(files "")
  foreach(target ${AQLPROF_KERNEL_TARGETS})
    if(ARG_TARGETS AND NOT target IN_LIST ARG_TARGETS)
      continue()
    endif()
    add_custom_command(OUTPUT ${folder}/${target}.hsaco
      COMMAND ${AQLPROF_KERNEL_COMPILER} ${AQLPROF_KERNEL_FLAGS} -mcpu=${target} ${ARG_OPTIONS}
        ${source} -o ${folder}/${target}.hsaco
      DEPENDS ${source} COMMENT "Compiling ${name} for ${target}" VERBATIM)
    list(APPEND files ${folder}/${target}.hsaco)
  endforeach()
  add_custom_target(${name} DEPENDS ${files})
  set(${name}_DIR ${folder} PARENT_SCOPE)
  set(${name}_FILES ${files} PARENT_SCOPE)
endfunction()
