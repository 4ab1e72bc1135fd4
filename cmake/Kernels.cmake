# Compiles OpenCL C kernels for AMD GPUs. Sets AQLPROF_KERNEL_TARGETS to those that the compiler knows.
include_guard()

find_program(AQLPROF_KERNEL_COMPILER
  NAMES amdclang clang-22 clang-21 clang-20 clang-19 clang-18 clang-17 clang-16 clang-15 clang-14 clang
  DOC "The clang that compiles GPU kernels; a newer one knows more targets")

set(AQLPROF_KERNEL_TARGETS "")
if(AQLPROF_KERNEL_COMPILER)
  execute_process(COMMAND ${AQLPROF_KERNEL_COMPILER} --target=amdgcn-amd-amdhsa -nogpulib --print-supported-cpus
    OUTPUT_VARIABLE known ERROR_VARIABLE known)
  string(REGEX MATCHALL "gfx(9[0-9][0-9a-f]|1[01][0-9][0-9]|120[0-9])" AQLPROF_KERNEL_TARGETS "${known}")
  list(REMOVE_DUPLICATES AQLPROF_KERNEL_TARGETS)
else()
  message(WARNING "No clang was found, so no GPU kernels are built.")
endif()

# aqlprof_add_kernel(NAME SOURCE [TARGETS gfx...]) adds the build target NAME. It makes one code object for
# each GPU target, <NAME_DIR>/<target>.hsaco, and sets NAME_DIR and NAME_FILES.
function(aqlprof_add_kernel name source)
  cmake_parse_arguments(ARG "" "" TARGETS ${ARGN})
  cmake_path(ABSOLUTE_PATH source)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.kernels)
  file(MAKE_DIRECTORY ${folder})
  set(files "")
  foreach(target ${AQLPROF_KERNEL_TARGETS})
    if(ARG_TARGETS AND NOT target IN_LIST ARG_TARGETS)
      continue()
    endif()
    # Every ROCR from 5.2 on loads code objects of version 4.
    add_custom_command(OUTPUT ${folder}/${target}.hsaco
      COMMAND ${AQLPROF_KERNEL_COMPILER} -x cl -cl-no-stdinc --target=amdgcn-amd-amdhsa -mcpu=${target}
        -mcode-object-version=4 -nogpulib -O2 ${source} -o ${folder}/${target}.hsaco
      DEPENDS ${source} COMMENT "Compiling ${name} for ${target}" VERBATIM)
    list(APPEND files ${folder}/${target}.hsaco)
  endforeach()
  add_custom_target(${name} DEPENDS ${files})
  set(${name}_DIR ${folder} PARENT_SCOPE)
  set(${name}_FILES ${files} PARENT_SCOPE)
endfunction()
