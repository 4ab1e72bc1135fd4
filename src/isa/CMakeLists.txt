add_subdirectory(llvm)

aqlprof_add_part(isa code_object.cpp disassembler.cpp elf_file.cpp plugin.cpp syntax.cpp USES aqlprof_base ${CMAKE_DL_LIBS})
add_dependencies(aqlprof_isa aqlprof-llvm)
aqlprof_ask_llvm(llvm_version --version)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(aqlprof_isa PRIVATE
  AQLPROF_BIN_TO_LIB="${bin_to_lib}" AQLPROF_LLVM_VERSION="${llvm_version}")
