// The page's comparison: what `aqlprof diff` says of each run and the one before it.

#include <array>
#include <set>

#include "profiler/diff/cells.h"
#include "profiler/writers/page_parts.h"

namespace aqlprof::writers {
namespace {

class ComparisonPart : public PagePart {
 public:
  void add(const results::Row& row) override { reader_.add(row); }

  void write(JsonWriter& json, const results::Results& results) override {
    std::set<size_t> launching;
    for (const results::Device& device : results.devices) launching.insert(device.job);
    const std::vector<size_t> jobs(launching.rbegin(), launching.rend());
    const auto side = [&](size_t job) { return reader_.side(results, {job}, results.jobs[job]); };
    json.key("comparisons").open_array();
    for (size_t i = 1; i < jobs.size() && i <= kMostPairs; ++i) {
      json.line().open_object().field("before", jobs[i]).field("after", jobs[i - 1]);
      write_comparison(json, diff::compare(side(jobs[i]), side(jobs[i - 1]), {}));
      json.close_object();
    }
    json.close_array();
  }

 private:
  static constexpr size_t kMostPairs = 8;

  static void write_comparison(JsonWriter& json, const diff::Comparison& comparison) {
    const auto write_title = [&](const diff::KernelChanges& kernel) { json.value(kernel.title()); };
    json.field("notices", comparison.notices).key("added").array(comparison.added, write_title);
    json.key("missing").array(comparison.missing, write_title);
    json.key("kernels").objects(comparison.kernels, [&](const diff::KernelChanges& kernel) {
      json.field("name", kernel.title())
          .key("changes")
          .array(kernel.changes, [&](const diff::Change& change) {
            json.value(std::array{diff::name_cell(change), diff::mean_cell(change, change.before),
                                  diff::spread_cell(change, change.before),
                                  diff::mean_cell(change, change.after),
                                  diff::spread_cell(change, change.after), diff::change_cell(change),
                                  diff::verdict_cell(change)});
          });
    });
  }

  diff::SideReader reader_;
};

}  // namespace

std::unique_ptr<PagePart> comparison_part() { return std::make_unique<ComparisonPart>(); }

}  // namespace aqlprof::writers
