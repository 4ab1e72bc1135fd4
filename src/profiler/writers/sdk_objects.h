// JSON objects as rocprofiler-sdk has them, in its results and inside its databases.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/json_writer.h"
#include "profiler/results/results.h"

namespace aqlprof::writers {

// "NAME": {"handle": NUMBER}
JsonWriter& write_handle(JsonWriter& json, std::string_view name, uint64_t number);

// These write the fields of one object. An agent's handle is its node's number.
void write_sdk_agent(JsonWriter& json, const results::Run& run, const results::Agent& agent);
void write_sdk_kernel(JsonWriter& json, const results::Row& row);

inline uint64_t sdk_counter_id(const results::Device& device, size_t column) {
  return uint64_t{device.agent->node_id} << 20 | column;
}

}  // namespace aqlprof::writers
