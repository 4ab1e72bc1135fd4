// What a kernel's descriptor says that it needs.
#pragma once

#include <string_view>

#include "isa/descriptor.h"
#include "profiler/records/records.h"

namespace aqlprof::tool {

// `target` is the one that the code was built for, such as gfx90a. For an unknown one, nothing is filled in.
void read_resources(const isa::Descriptor& descriptor, std::string_view target, records::Kernel& kernel);

}  // namespace aqlprof::tool
