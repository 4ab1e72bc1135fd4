#include "profiler/monitor/display.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/escape.h"
#include "base/json_writer.h"
#include "base/readable.h"

namespace aqlprof::monitor {
namespace {

// A line for each interval and GPU, so that it scrolls along with the program's own output.
class TableDisplay : public Display {
 public:
  std::string interval(std::span<const WatchedGpu> gpus, double /*epoch*/) override {
    std::string text;
    for (const WatchedGpu& gpu : gpus) text += line(gpu, fmt::format("{:.3f}", gpu.latest.end), gpu.latest);
    return text;
  }

  std::string ending(std::span<const WatchedGpu> gpus) override {
    std::string text;
    for (const WatchedGpu& gpu : gpus) {
      text += fmt::format("\nGPU {} ({}{}) over {}:\n", gpu.number, gpu.target,
                          gpu.simulated ? ", simulated" : "", readable_time(gpu.whole.length * 1e9));
      for (size_t i = 0; i < gpu.headings.size(); ++i) {
        const Heading& heading = gpu.headings[i];
        const Value& value = gpu.whole.values[i];
        text += fmt::format(
            "  {}: {}{}{}{}{}\n", terminal_text(heading.name), readable_number(value.amount),
            heading.unit.empty() ? "" : " ", terminal_text(heading.unit),
            value.coverage < 1 ? fmt::format(", in {:.0f}% of the time", 100 * value.coverage) : "",
            heading.sees_all_work ? "" : ", of our own work only");
      }
    }
    return text;
  }

 private:
  static constexpr size_t kLinesUnderAHeading = 20;
  static constexpr size_t kLeastWidth = 18;

  std::string line(const WatchedGpu& gpu, const std::string& time, const Reading& reading) {
    std::string titles = fmt::format("{:>9}  {:>3}", "Time (s)", "GPU");
    std::string cells = fmt::format("{:>9}  {:>3}", time, gpu.number);
    for (size_t i = 0; i < gpu.headings.size(); ++i) {
      const Heading& heading = gpu.headings[i];
      const Value& value = reading.values[i];
      const std::string unit = heading.unit + (heading.adds_up ? "/s" : "");
      const std::string title =
          terminal_text(unit.empty() ? heading.name : fmt::format("{} ({})", heading.name, unit));
      const double shown = heading.adds_up ? value.per_second : value.amount;
      std::string cell = std::isfinite(shown) ? readable_number(shown) : "-";
      if (value.coverage < 1) cell += fmt::format(" [{:.0f}%]", 100 * value.coverage);
      const size_t width = std::max(text_width(title), kLeastWidth);
      titles += fmt::format("  {:>{}}", title, width);
      cells += fmt::format("  {:>{}}", cell, width);
    }
    const bool repeats = std::exchange(titles_, titles) == titles && lines_ < kLinesUnderAHeading;
    lines_ = repeats ? lines_ + 1 : 1;
    return (repeats ? "" : titles + (gpu.simulated ? "  (simulated)\n" : "\n")) + cells + '\n';
  }

  std::string titles_;
  size_t lines_ = 0;
};

class CsvDisplay : public Display {
 public:
  std::string interval(std::span<const WatchedGpu> gpus, double epoch) override {
    const auto number = [](double value) { return std::isfinite(value) ? json_number(value) : ""; };
    std::string text = std::exchange(heading_, "");
    for (const WatchedGpu& gpu : gpus) {
      for (size_t i = 0; i < gpu.headings.size(); ++i) {
        const Heading& heading = gpu.headings[i];
        const Value& value = gpu.latest.values[i];
        text +=
            fmt::format("{:.6f},{:.6f},{},{},{},{},{},{},\"{}\",\"{}\"\n", epoch + gpu.latest.end,
                        gpu.latest.length, gpu.number, csv_string(heading.name), number(value.amount),
                        number(value.per_second), number(value.coverage), csv_string(heading.unit),
                        heading.sees_all_work ? "device" : "own", gpu.simulated ? "simulated" : "measured");
      }
    }
    return text;
  }

 private:
  std::string heading_ =
      R"("Time","Seconds","GPU","Counter_Name","Counter_Value","Per_Second","Coverage","Unit","Scope","Source")"
      "\n";
};

class JsonLinesDisplay : public Display {
 public:
  std::string interval(std::span<const WatchedGpu> gpus, double epoch) override {
    TextInMemory out;
    for (const WatchedGpu& gpu : gpus) {
      JsonWriter json(out);
      json.open_object().field("format", "aqlprof-monitor").field("version", 1);
      json.field("time", epoch + gpu.latest.end).field("seconds", gpu.latest.length);
      json.field("gpu", gpu.number).field("target", gpu.target).field("simulated", gpu.simulated);
      json.key("counters").open_object();
      for (size_t i = 0; i < gpu.headings.size(); ++i) {
        const Heading& heading = gpu.headings[i];
        const Value& value = gpu.latest.values[i];
        json.key(heading.name)
            .open_object()
            .field("value", value.amount)
            .field("per_second", value.per_second);
        json.field("coverage", value.coverage).field("unit", heading.unit);
        json.field("scope", heading.sees_all_work ? "device" : "own").close_object();
      }
      json.close_object().close_object();
      out.write("\n");
    }
    return out.take();
  }
};

// The text format of the node exporter's textfile collector.
class PrometheusDisplay : public Display {
 public:
  std::string interval(std::span<const WatchedGpu> gpus, double epoch) override {
    struct Family {
      const char* name;
      const char* type;
      const char* help;
      double (*value)(const WatchedGpu& gpu, size_t i);
    };
    using Gpu = const WatchedGpu&;
    static constexpr Family kFamilies[] = {
        {"value", "gauge", "A counter or metric, over the last interval.",
         [](Gpu gpu, size_t i) { return gpu.latest.values[i].amount; }},
        {"coverage_ratio", "gauge", "The share of the last interval in which it was counted.",
         [](Gpu gpu, size_t i) { return gpu.latest.values[i].coverage; }},
        {"counted_total", "counter", "All that was counted of it, if it adds up.",
         [](Gpu gpu, size_t i) {
           return gpu.headings[i].adds_up ? gpu.whole.values[i].amount : std::nan("");
         }},
        {"covered_seconds_total", "counter", "The time in which it was counted.",
         [](Gpu gpu, size_t i) { return gpu.whole.values[i].covered; }},
    };
    std::string text;
    for (const Family& family : kFamilies) {
      text += fmt::format("# HELP aqlprof_{0} {1}\n# TYPE aqlprof_{0} {2}\n", family.name, family.help,
                          family.type);
      for (const WatchedGpu& gpu : gpus) {
        for (size_t i = 0; i < gpu.headings.size(); ++i) {
          const double value = family.value(gpu, i);
          if (std::isfinite(value))
            text += fmt::format("aqlprof_{}{{{}}} {}\n", family.name, labels(gpu, gpu.headings[i]),
                                json_number(value));
        }
      }
    }
    return text + fmt::format("# HELP {0} When the last interval ended.\n# TYPE {0} gauge\n{0} {1:.3f}\n",
                              "aqlprof_sample_timestamp_seconds", epoch + gpus.front().latest.end);
  }

 private:
  static std::string label(std::string_view raw) {
    std::string text;
    for (const char letter : one_line(valid_utf8(raw))) {
      if (letter == '\\' || letter == '"') text += '\\';
      text += letter;
    }
    return text;
  }

  static std::string labels(const WatchedGpu& gpu, const Heading& heading) {
    return fmt::format(R"(gpu="{}",target="{}",name="{}",unit="{}",scope="{}",simulated="{}")", gpu.number,
                       label(gpu.target), label(heading.name), label(heading.unit),
                       heading.sees_all_work ? "device" : "own", gpu.simulated);
  }
};

}  // namespace

std::unique_ptr<Display> make_display(Format format) {
  if (format == Format::kCsv) return std::make_unique<CsvDisplay>();
  if (format == Format::kJsonLines) return std::make_unique<JsonLinesDisplay>();
  if (format == Format::kPrometheus) return std::make_unique<PrometheusDisplay>();
  return std::make_unique<TableDisplay>();
}

}  // namespace aqlprof::monitor
