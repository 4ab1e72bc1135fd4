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
    analysis::write_json(json.key("analysis"), found);
  }

 private:
  static constexpr size_t kMostKernels = 200;

  analysis::RunReader reader_;
  std::string failure_;
};

}  // namespace

std::unique_ptr<PagePart> findings_part() { return std::make_unique<FindingsPart>(); }

}  // namespace aqlprof::writers
