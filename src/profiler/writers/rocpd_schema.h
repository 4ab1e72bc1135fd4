#pragma once

#include <string>

namespace aqlprof::writers {

// The statements that make an empty rocpd database with this id.
std::string rocpd_schema(const std::string& guid);

// What follows rocpd_NAME in the name of each of its tables.
std::string rocpd_suffix(std::string guid);

}  // namespace aqlprof::writers
