include_guard()

# Lets TARGET's sources take the text of each FILE as a string literal:
#   constexpr std::string_view kText =
#   #include "embedded/NAME.inc"
#       ;
# NAME is the file's name without its folder. Editing a file configures the build again.
function(aqlprof_embed target)
  foreach(file ${ARGN})
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
