// How `aqlprof exec` talks to its audit plug-in, which is C.
#pragma once

#define AQLPROF_LIBRARY_NAME "libhsa-amd-aqlprofile64.so"

// The path of our library.
#define AQLPROF_AUDIT_LIBRARY "AQLPROF_EXEC_LIBRARY"

// A file that gets one byte each time the library is loaded.
#define AQLPROF_AUDIT_LOG "AQLPROF_EXEC_LOG"
