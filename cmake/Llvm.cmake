# Finds LLVM's headers and static libraries. It is linked statically, with its symbols
# hidden, because a profiled program may bring an LLVM of its own.
include_guard()

find_program(AQLPROF_LLVM_CONFIG NAMES llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-19 llvm-config
  DOC "The llvm-config of the LLVM that disassembles and demangles, 19 or later" REQUIRED)

function(aqlprof_ask_llvm variable)
  execute_process(COMMAND ${AQLPROF_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

# The target NAME, for those of LLVM's components.
function(aqlprof_add_llvm name)
  aqlprof_ask_llvm(headers --includedir)
  aqlprof_ask_llvm(libraries --link-static --libfiles ${ARGN})
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${headers})
  target_link_libraries(${name} INTERFACE ${libraries})
endfunction()

aqlprof_add_llvm(aqlprof_llvm_demangle demangle)
