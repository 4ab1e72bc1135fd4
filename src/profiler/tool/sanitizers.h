// Lets a program that has a sanitizer be given soft queues.
#pragma once

namespace aqlprof::tool {

// For a soft queue, ROCR asks aligned_alloc for a size that is no multiple of the alignment. The C library
// allows that, but a sanitizer ends the program. So, under one, ROCR's calls get their sizes rounded up.
void round_runtime_allocations();

}  // namespace aqlprof::tool
