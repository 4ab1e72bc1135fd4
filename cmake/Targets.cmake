# One function for each kind of target. All take NAME SOURCES... [USES LIBRARIES...].

# Our headers and ROCR's, without ROCR itself: code that is loaded into an application must never
# bring in a second copy of the runtime.
add_library(aqlprof_public_headers INTERFACE)
target_include_directories(aqlprof_public_headers INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
target_include_directories(aqlprof_public_headers SYSTEM INTERFACE ${AQLPROF_HSA_INCLUDE_DIR})

add_library(aqlprof_headers INTERFACE)
target_include_directories(aqlprof_headers INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(aqlprof_headers INTERFACE aqlprof_public_headers)

# A part of the product, as the static library aqlprof_NAME.
function(aqlprof_add_part name)
  cmake_parse_arguments(ARG "" "" USES ${ARGN})
  add_library(aqlprof_${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(aqlprof_${name} PUBLIC aqlprof_headers ${ARG_USES})
endfunction()

# In an optimised unity build, compiles these sources of the part NAME apart from the rest, so that a change to
# either takes well under a minute.
function(aqlprof_compile_apart name)
  if(CMAKE_BUILD_TYPE STREQUAL Debug)
    return()
  endif()
  get_target_property(all aqlprof_${name} SOURCES)
  set_source_files_properties(${all} PROPERTIES UNITY_GROUP rest)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP apart)
  set_target_properties(aqlprof_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# Where NAME looks for libraries, built or installed. CMake's own path for a build tree has an empty entry,
# which the loader takes for the current folder.
function(aqlprof_search_in name)
  set_target_properties(${name} PROPERTIES
    INSTALL_RPATH "${ARGN}" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# lib/libNAME.so, with the symbols that exports.map lists. Other projects link it as aqlprof::EXPORT_AS.
function(aqlprof_add_library name)
  cmake_parse_arguments(ARG "" "EXPORT_AS;VERSION" USES ${ARGN})
  add_library(${name} SHARED ${ARG_UNPARSED_ARGUMENTS})
  add_library(aqlprof::${ARG_EXPORT_AS} ALIAS ${name})
  target_link_libraries(${name}
    PRIVATE aqlprof_headers ${ARG_USES}
    INTERFACE $<BUILD_INTERFACE:aqlprof_public_headers>)
  target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${name} PROPERTIES
    EXPORT_NAME ${ARG_EXPORT_AS} VERSION ${ARG_VERSION} SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${AQLPROF_LIB_DIR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # The unversioned name is part of the runtime, since ROCR opens that name.
  install(TARGETS ${name} EXPORT aqlprof
    LIBRARY COMPONENT runtime INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# lib/aqlprof/libNAME.so, which the command loads into other programs.
function(aqlprof_add_plugin name)
  cmake_parse_arguments(ARG "" "" USES ${ARGN})
  add_library(${name} MODULE ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE aqlprof_headers ${ARG_USES})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${AQLPROF_PLUGIN_DIR})
  aqlprof_search_in(${name} $ORIGIN/..)
  install(TARGETS ${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/aqlprof COMPONENT runtime)
endfunction()

# A plug-in in C that stands in front of the loader's own functions. It runs before any sanitizer is ready, and
# needs tail calls.
function(aqlprof_add_interposer name)
  aqlprof_add_plugin(${name} ${ARGN} USES ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endfunction()

# Makes NAME fit for any program's process: it brings its own C++ library and unwinder, and shows neither. The
# system's, once loaded, would keep out the newer ones that conda, Julia and Python's wheels bring.
function(aqlprof_make_guest name)
  # The sanitizers' runtimes load the system's anyway, and must see ours use them.
  if(AQLPROF_SANITIZE OR AQLPROF_BUILD_FUZZERS)
    return()
  endif()
  target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src/base/own_unwinder.c)
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL,--gc-sections)
endfunction()

# lib/aqlprof/NAME, a program that the command starts, as it never loads the runtime itself.
function(aqlprof_add_helper name)
  cmake_parse_arguments(ARG "" "" USES ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE aqlprof_headers ${ARG_USES} hsa-runtime64::hsa-runtime64 ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${AQLPROF_PLUGIN_DIR})
  aqlprof_search_in(${name})
  install(TARGETS ${name} RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/aqlprof COMPONENT runtime)
endfunction()

# Lets `cmake --build . --target GROUP` build the target NAME, with the rest of its group.
function(aqlprof_add_to_group group name)
  if(NOT TARGET ${group})
    add_custom_target(${group})
  endif()
  add_dependencies(${group} ${name})
endfunction()

# A program of the test tree, which the target GROUP builds.
function(aqlprof_add_test_program name group)
  cmake_parse_arguments(ARG "" "" USES ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE aqlprof_test_support ${ARG_USES})
  aqlprof_add_to_group(${group} ${name})
endfunction()

# A GoogleTest program, run as one ctest test. Each of LABELS is a ctest label, and a group LABEL_tests.
function(aqlprof_add_test name)
  if(NOT AQLPROF_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" "USES;LABELS" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE aqlprof_test_support GTest::gmock GTest::gtest_main ${ARG_USES})
  # Optimising test bodies takes longer than running them, and checking their pointers doubles what is left.
  target_compile_options(${name} PRIVATE -O0 -fno-sanitize=null,alignment,vptr,pointer-overflow)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}" TIMEOUT 1500)
  foreach(label ${ARG_LABELS})
    aqlprof_add_to_group(${label}_tests ${name})
  endforeach()
endfunction()

# A Google Benchmark program, in the build's bench folder.
function(aqlprof_add_benchmark name)
  if(NOT AQLPROF_BUILD_BENCHMARKS)
    return()
  endif()
  aqlprof_add_test_program(${name} benchmarks ${ARGN} USES benchmark::benchmark_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endfunction()

# A libFuzzer program, in the build's fuzz folder, with a quick seeded run as a test. The first
# folder that it is given receives new inputs; corpus/NAME beside the sources holds the kept ones.
function(aqlprof_add_fuzzer name)
  if(NOT AQLPROF_BUILD_FUZZERS)
    return()
  endif()
  aqlprof_add_test_program(${name} fuzz_tests ${ARGN})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  set(found ${PROJECT_BINARY_DIR}/fuzz/${name}.corpus)
  file(MAKE_DIRECTORY ${found})
  add_test(NAME ${name}
    COMMAND ${name} -seed=1 -runs=2000 ${found} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  set_tests_properties(${name} PROPERTIES LABELS fuzz TIMEOUT 1500)
endfunction()
