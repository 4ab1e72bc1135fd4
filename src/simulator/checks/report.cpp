#include "simulator/checks/report.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <stdexcept>

#include "base/escape.h"
#include "isa/code_object.h"

namespace aqlprof::sim::checks {
namespace {

class ReportWriter {
 public:
  explicit ReportWriter(const LoadedCode& code) : code_(code) {}

  const std::string& text() const { return text_; }

  void row(std::string_view label, std::string_view value) {
    text_ += terminal_text(fmt::format("  {:<12} {}", label, value)).insert(0, "\n");
  }

  void heading(std::string_view words) { text_.append("\n").append(words); }

  void missed(uint64_t address, const Heap& heap) {
    const Heap::Block* block = heap.holding(address);
    const bool is_live = block != nullptr && block->state == Heap::Block::State::kLive;
    row("address", fmt::format("{:#x} is {}{}", address, heap.whereabouts(address),
                               is_live ? ", which this GPU has not been given access to" : ""));
  }

  void raced_for(uint64_t address, const Heap& heap) {
    const Place place = find(address);
    if (const isa::Symbol* variable =
            place.file != nullptr ? place.file->symbol_at(place.address) : nullptr) {
      row("address", fmt::format("{:#x} is at offset {} of {}", address, place.address - variable->address,
                                 isa::demangled(variable->name)));
    } else if (heap.holding(address) != nullptr) {
      row("address", fmt::format("{:#x} is {}", address, heap.whereabouts(address)));
    }
  }

  void kernel(uint64_t descriptor) {
    const Place place = find(descriptor);
    const isa::Kernel* kernel = place.file != nullptr ? place.file->kernel_at(place.address) : nullptr;
    row("kernel", kernel != nullptr ? isa::demangled(kernel->name) : fmt::format("at {:#x}", descriptor));
  }

  void site(const execute::Site& site) {
    const auto triple = [](const execute::Triple& t) {
      return fmt::format("({}, {}, {})", t[0], t[1], t[2]);
    };
    row("workgroup", triple(site.workgroup));
    row("work-item", triple(site.work_item));
    if (!site.instruction.empty()) row("instruction", site.instruction);

    const Place place = find(site.address);
    const isa::Symbol* symbol = place.file != nullptr ? place.file->symbol_at(place.address) : nullptr;
    if (symbol == nullptr) return row("at", fmt::format("{:#x}, in no known function", site.address));
    row("at",
        fmt::format("offset {:#x} of {}", place.address - symbol->address, isa::demangled(symbol->name)));
    source(place.file->lines_at(place.address));
  }

 private:
  struct Place {
    const isa::CodeObject* file = nullptr;
    uint64_t address = 0;  // in the file
  };

  Place find(uint64_t address) {
    const LoadedCode::Object* object = code_.holding(address);
    if (object == nullptr) return {};
    const auto [entry, is_new] = files_.try_emplace(object);
    try {
      if (is_new) entry->second.emplace(object->image);
    } catch (const std::runtime_error& error) {
      row("note", error.what());
    }
    return {entry->second ? &*entry->second : nullptr, address - object->shift};
  }

  void source(const std::vector<isa::SourceLine>& lines) {
    if (lines.empty()) row("source", "unknown; build with -g to see the line");
    for (const isa::SourceLine& line : lines) {
      row(&line == lines.data() ? "source" : "inlined at",
          fmt::format("{}{}{}", line.file, line.line != 0 ? fmt::format(":{}", line.line) : "",
                      lines.size() > 1 ? ", in " + isa::demangled(line.function) : ""));
    }
  }

  const LoadedCode& code_;
  std::map<const LoadedCode::Object*, std::optional<isa::CodeObject>> files_;
  std::string text_;
};

}  // namespace

std::string report_text(const execute::Report& report, uint64_t kernel, const LoadedCode& code,
                        const Heap& heap) {
  ReportWriter writer(code);
  if (report.address)
    report.other ? writer.raced_for(*report.address, heap) : writer.missed(*report.address, heap);
  writer.kernel(kernel);
  writer.site(report.site);
  if (report.other) {
    writer.heading("The earlier access:");
    writer.site(*report.other);
  }
  return report.problem + writer.text();
}

}  // namespace aqlprof::sim::checks
