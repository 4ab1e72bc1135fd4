// One outline of a comparison, and three kinds of markup for it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "base/escape.h"
#include "base/readable.h"
#include "base/text_table.h"
#include "profiler/diff/cells.h"
#include "profiler/diff/formats.h"

namespace aqlprof::diff {
namespace {

using Lines = std::vector<std::string>;
using Cells = std::array<std::string, 7>;

const Cells kHeadings = {"Mean of a dispatch", "Before", "Spread", "After", "Spread", "Change", "Verdict"};

bool is_words(size_t column) { return column == 0 || column + 1 == kHeadings.size(); }

Cells cells_of(const Change& change) {
  return {name_cell(change),
          mean_cell(change, change.before),
          spread_cell(change, change.before),
          mean_cell(change, change.after),
          spread_cell(change, change.after),
          change_cell(change),
          verdict_cell(change)};
}

// Every text is raw, and the markup escapes it.
class Markup {
 public:
  explicit Markup(TextOutput& out) : out_(out) {}
  virtual ~Markup() = default;

  virtual void list(const std::string& title, const Lines& lines) = 0;
  virtual void table(const std::string& kernel, const std::vector<const Change*>& changes) = 0;

 protected:
  TextOutput& out_;
};

std::string source_line(std::string_view label, const Source& source) {
  constexpr const char* kMachinery[] = {"", ", simulated", ", executed on the simulator"};
  return fmt::format("{}: {}: {} ({}{})", label, source.folder,
                     elided(fmt::to_string(fmt::join(source.commands, "; ")), 200),
                     fmt::join(source.targets, ", "), kMachinery[static_cast<int>(source.machinery)]);
}

void outline_rulings(const Gate& gate, Markup& markup) {
  constexpr const char* kTitles[] = {"Passed: '{}' holds for none of {}", "FAILED: '{}' holds",
                                     "Cannot judge '{}'"};
  if (!gate.doubts.empty())
    markup.list(gate.outcome == Outcome::kCannotJudge ? "Cannot judge" : "Doubts", gate.doubts);
  for (const Ruling& ruling : gate.rulings) {
    markup.list(fmt::format(fmt::runtime(kTitles[static_cast<int>(ruling.outcome)]), ruling.condition,
                            counted(ruling.judged, "kernel", "kernels")),
                ruling.lines);
  }
}

void outline_sources(const Comparison& comparison, Markup& markup) {
  markup.list("Runs", {source_line("Before", comparison.before), source_line("After", comparison.after)});
  if (!comparison.notices.empty()) markup.list("Notices", comparison.notices);
}

void outline_kernels(const Comparison& comparison, Markup& markup) {
  for (const KernelChanges& kernel : comparison.kernels) {
    std::vector<const Change*> shown;
    for (const Change& change : kernel.changes) {
      const bool unmoved_fact =
          change.kind == Kind::kLaunch &&
          (change.verdict() == Verdict::kSame || change.before.count + change.after.count == 0);
      if (change.kind != Kind::kInput && !unmoved_fact) shown.push_back(&change);
    }
    markup.table(kernel.title(), shown);
  }
  for (const auto& [title, kernels] :
       {std::pair{"New kernels", &comparison.added}, {"Missing kernels", &comparison.missing}}) {
    Lines lines;
    for (const KernelChanges& kernel : *kernels) {
      const Change& time = kernel.changes[1];
      const Figures& figures = time.after.count > 0 ? time.after : time.before;
      lines.push_back(fmt::format("{}: {} of {}", kernel.title(), counted(figures.count, "call", "calls"),
                                  amount(time, figures.mean)));
    }
    if (!lines.empty()) markup.list(title, lines);
  }
}

class TerminalMarkup : public Markup {
 public:
  using Markup::Markup;

  void list(const std::string& title, const Lines& lines) override {
    heading(title);
    for (const std::string& line : lines) out_.print("  {}\n", terminal_text(line));
  }

  void table(const std::string& kernel, const std::vector<const Change*>& changes) override {
    std::vector<TextColumn> columns;
    for (const std::string& title : kHeadings) columns.push_back({{title}, is_words(columns.size())});
    for (const Change* change : changes) {
      for (size_t i = 0; const std::string& cell : cells_of(*change))
        columns[i++].cells.push_back(terminal_text(cell));
    }
    for (std::string& cell : columns[0].cells) cell.insert(0, "  ");
    heading(kernel);
    out_.write(text_table(columns, 1, SIZE_MAX));
  }

 private:
  void heading(const std::string& title) {
    out_.print("{}{}\n", std::exchange(first_, false) ? "" : "\n", terminal_text(title));
  }

  bool first_ = true;
};

class MarkdownMarkup : public Markup {
 public:
  using Markup::Markup;

  void list(const std::string& title, const Lines& lines) override {
    out_.print("### {}\n\n", escaped(title));
    for (const std::string& line : lines) out_.print("- {}\n", escaped(line));
    if (!lines.empty()) out_.write("\n");
  }

  void table(const std::string& kernel, const std::vector<const Change*>& changes) override {
    out_.print("### {}\n\n| {} |\n|---|--:|--:|--:|--:|--:|---|\n", escaped(kernel),
               fmt::join(kHeadings, " | "));
    for (const Change* change : changes) {
      Cells cells = cells_of(*change);
      cells[0] = escaped(cells[0]);
      if (change->verdict() == Verdict::kChanged) cells[5] = "**" + cells[5] + "**";
      out_.print("| {} |\n", fmt::join(cells, " | "));
    }
    out_.write("\n");
  }

 private:
  // An underscore inside a word means nothing, and most names have one.
  static std::string escaped(const std::string& raw) {
    const std::string text = terminal_text(raw);
    const auto in_word = [&](size_t at) {
      return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    std::string result;
    for (size_t at = 0; at < text.size(); ++at) {
      const bool special = text[at] == '_'
                               ? !in_word(at - 1) || !in_word(at + 1)
                               : std::string_view("\\`*[]<>|&#~!$@").find(text[at]) != std::string_view::npos;
      if (special) result += '\\';
      result += text[at];
    }
    return result;
  }
};

class HtmlMarkup : public Markup {
 public:
  using Markup::Markup;

  void list(const std::string& title, const Lines& lines) override {
    out_.print("<section><h2>{}</h2><ul>\n", escaped(title));
    for (const std::string& line : lines) out_.print("<li>{}\n", escaped(line));
    out_.write("</ul></section>\n");
  }

  void table(const std::string& kernel, const std::vector<const Change*>& changes) override {
    out_.print("<section><h2><code>{}</code></h2><div tabindex=0><table>\n<tr><th>{}<th>\n", escaped(kernel),
               fmt::join(kHeadings, "<th>"));
    for (const Change* change : changes) {
      const bool moved = change->verdict() == Verdict::kChanged || change->verdict() == Verdict::kUnsure;
      out_.print("<tr class={}>", moved ? "moved" : "still");
      for (const std::string& cell : cells_of(*change)) out_.print("<td>{}", escaped(cell));
      const double top = std::fmax(change->before.mean, change->after.mean);
      const auto width = [&](const Figures& figures) {
        return figures.mean > 0 ? 100 * figures.mean / top : 0;
      };
      out_.print("<td aria-hidden=true><i style=\"width:{:.1f}%\"></i><i style=\"width:{:.1f}%\"></i>\n",
                 width(change->before), width(change->after));
    }
    out_.write("</table></div></section>\n");
  }

 private:
  static std::string escaped(const std::string& raw) {
    std::string result;
    for (const char letter : terminal_text(raw)) {
      result += letter == '<'   ? "&lt;"
                : letter == '>' ? "&gt;"
                : letter == '&' ? "&amp;"
                                : std::string(1, letter);
    }
    return result;
  }
};

// A reader of a document wants the outcome first; on a terminal, the end is what stays in sight.
void outline_document(const Comparison& comparison, const Gate& gate, Markup& markup) {
  outline_rulings(gate, markup);
  outline_sources(comparison, markup);
  outline_kernels(comparison, markup);
}

}  // namespace

void write_table(const Comparison& comparison, const Gate& gate, TextOutput& out) {
  TerminalMarkup markup(out);
  outline_sources(comparison, markup);
  outline_kernels(comparison, markup);
  outline_rulings(gate, markup);
}

void write_rulings(const Gate& gate, TextOutput& out) {
  TerminalMarkup markup(out);
  outline_rulings(gate, markup);
}

void write_markdown(const Comparison& comparison, const Gate& gate, TextOutput& out) {
  MarkdownMarkup markup(out);
  outline_document(comparison, gate, markup);
}

void write_page(const Comparison& comparison, const Gate& gate, TextOutput& out) {
  out.write(
#include "embedded/page_start.html.inc"
  );
  HtmlMarkup markup(out);
  outline_document(comparison, gate, markup);
  out.write("</main>\n</body>\n</html>\n");
}

}  // namespace aqlprof::diff
