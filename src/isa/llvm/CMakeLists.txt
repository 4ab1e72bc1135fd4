# LLVM, sealed in a plug-in that shares no symbol with the process and needs only the C library.
aqlprof_add_llvm(aqlprof_llvm_components amdgpudisassembler debuginfodwarf)
aqlprof_add_plugin(aqlprof-llvm debug_info.cpp decoder.cpp no_compression.c USES aqlprof_llvm_components)
set_target_properties(aqlprof-llvm PROPERTIES CXX_VISIBILITY_PRESET default)
# LLVM may have been built without type information.
target_compile_options(aqlprof-llvm PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti> -fno-sanitize=vptr)
target_link_options(aqlprof-llvm PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--gc-sections,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
