// The page's findings: what `aqlprof analyze` says of the kernels that take most time.

#include "profiler/analysis/analyze.h"
#include "profiler/analysis/run_reader.h"
#include "profiler/analysis/writers.h"
#include "profiler/writers/page_parts.h"

namespace aqlprof::writers {
namespace {

class FindingsPart : public PagePart {
 public:
  void add(const results::Row& row) override {
    if (!failure_.empty()) return;
    try {
      reader_.add(row);
    } catch (const std::runtime_error& error) {
      failure_ = error.what();  // as for a database of a GPU that we do not know
    }
  }

  void add_span(const results::Span& span) override { reader_.add_span(span); }

  std::vector<std::string> notices() const override {
    if (failure_.empty()) return {};
    return {"the page has no findings: " + failure_};
  }

  void write(JsonWriter& json, const results::Results& results) override {
    if (!failure_.empty()) return;
    const analysis::Workload& workload = reader_.workload(results);
    // No kernel ran, so there is nothing to find.
    if (workload.origin == analysis::Origin::kPattern) return;
    analysis::Analysis found = analysis::analyze(workload);
    json.field("analysed", found.kernels.size());
    found.kernels.resize(std::min(found.kernels.size(), kMostKernels));
    found.wall_times.resize(std::min(found.wall_times.size(), kMostProcesses));
    for (analysis::WallTime& wall : found.wall_times) wall.ranges.clear();  // the timeline has them
    analysis::write_json(json.key("analysis"), found);
  }

 private:
  static constexpr size_t kMostKernels = 200;
  static constexpr size_t kMostProcesses = 16;

  analysis::RunReader reader_;
  std::string failure_;
};

}  // namespace

std::unique_ptr<PagePart> findings_part() { return std::make_unique<FindingsPart>(); }

}  // namespace aqlprof::writers
