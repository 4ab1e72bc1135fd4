// Catalogues and plans as text and as JSON. docs/counters.md describes the formats.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "profiler/metrics/catalogue.h"
#include "profiler/metrics/planner.h"

namespace aqlprof::metrics {

enum class ListingFormat : uint8_t { kText, kJson };

// A pattern is part of a name, or a whole name with * and ?, in any letter case. With none, all is listed.
// Throws if a pattern matches nothing, giving the nearest names.
std::string list_catalogues(std::span<const Catalogue> catalogues, const std::vector<std::string>& patterns,
                            ListingFormat format);

std::string list_plan(const Catalogue& catalogue, std::span<const Quantity> quantities, const Plan& plan,
                      ListingFormat format);

}  // namespace aqlprof::metrics
