// Catalogues and plans as text and as JSON. docs/counters.md describes the formats.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "profiler/metrics/catalogue.h"
#include "profiler/metrics/planner.h"

namespace aqlprof::metrics {

enum class ListingFormat : uint8_t { kText, kJson };

// Counters that are asked for by one name.
struct NamedSet {
  std::string name;
  std::string description;
  std::string target;
  std::vector<std::string> counters;
  size_t passes = 0;
};

struct Listing {
  std::string text;                   // empty if nothing matches
  std::vector<std::string> failures;  // for each pattern that matches nothing, with the nearest names
};

// A pattern is part of a name, or a whole name with * and ?, in any letter case. With none, all is listed.
Listing list_catalogues(std::span<const Catalogue> catalogues, std::span<const NamedSet> sets,
                        const std::vector<std::string>& patterns, ListingFormat format);

std::string list_plan(const Catalogue& catalogue, std::span<const Quantity> quantities, const Plan& plan,
                      ListingFormat format);

}  // namespace aqlprof::metrics
