// What the two APIs do alike.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "library/api/errors.h"
#include "library/hw/message.h"
#include "library/pmc/samples.h"
#include "library/trace/results.h"

namespace aqlprof::api {

template <class Item>
std::span<const Item> list_of(const Item* items, size_t count, const char* name) {
  return {count == 0 ? items : required(items, name), count};
}

// For calls that fill an array. `count` comes as its room, and leaves as what is needed.
inline bool wants_values(const uint64_t* values, uint64_t* count, uint64_t needed) {
  const uint64_t room = std::exchange(*required(count, "the number of values"), needed);
  if (values != nullptr && room < needed)
    throw Failure(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
                  text("there are ", needed, " values, and room for ", room));
  return values != nullptr;
}

inline void check_parameter_count(size_t count) {
  if (count > trace::kMaxParameters) {
    throw std::invalid_argument(
        text(count, " parameters were given, and the limit is ", trace::kMaxParameters));
  }
}

template <class AbiParameter>
std::vector<trace::Parameter> trace_parameters(const AbiParameter* parameters, uint32_t count) {
  check_parameter_count(count);
  std::vector<trace::Parameter> list;
  for (const AbiParameter& parameter : list_of(parameters, count, "the list of parameters")) {
    list.push_back({number(parameter.parameter_name), parameter.value});
  }
  return list;
}

// `instances` chooses between the two counts of a block, on which the APIs differ.
inline void answer_block_query(const hw::Chip& chip, void* answer, uint32_t hw::Block::*instances) {
  auto& query = *static_cast<hsa_ven_amd_aqlprofile_id_query_t*>(answer);
  const hw::Block& block = chip.block(required(query.name, "the block's name"));
  query.id = block.id;
  query.instance_count = block.*instances;
}

void visit_dimensions(auto&& visit) {
  for (size_t id = 0; id < pmc::kDimensionNames.size(); ++id) {
    if (!goes_on(visit(static_cast<int>(id), pmc::kDimensionNames[id]))) return;
  }
}

inline void visit_coordinates(const pmc::Coordinates& coordinates, aqlprofile_coordinate_callback_t visit,
                              void* user) {
  required(visit, "the callback");
  int position = 0;
  for (const auto& [dimension, at, extent] : coordinates.all()) {
    if (!goes_on(visit(position++, dimension, extent, at, pmc::kDimensionNames[dimension], user))) return;
  }
}

// Call this after the data has been delivered.
inline void throw_fault(const trace::Capture& capture) {
  if (capture.fault == trace::Capture::kNone) return;
  const bool full = capture.fault == trace::Capture::kBufferFull;
  throw Failure(full ? HSA_STATUS_ERROR_OUT_OF_RESOURCES : HSA_STATUS_ERROR_EXCEPTION, capture.reason);
}

}  // namespace aqlprof::api
