#include <fmt/format.h>

#include <memory>
#include <optional>

#include "aqlprof/disassemble.h"
#include "base/escape.h"
#include "base/parse.h"
#include "profiler/cli/common_options.h"
#include "profiler/metrics/planner.h"
#include "profiler/run/dry_packets.h"
#include "profiler/run/options.h"

namespace aqlprof::cli {
namespace {

struct PacketsOptions {
  std::string gpu;
  std::optional<uint32_t> xccs, engines, arrays_per_engine, compute_units;
  std::vector<std::string> definition_files, names;

  bool trace = false;
  // The defaults are those of `aqlprof run`.
  uint32_t target_cu = 1, engine_mask = 1, simd = 0xF, buffer_count = 1;
  uint64_t buffer_bytes = 256 << 20;
  std::vector<records::TraceParameter> parameters;
};

metrics::Topology topology_of(const PacketsOptions& options) {
  const metrics::Topology typical = metrics::typical_topology(options.gpu);
  // A partition has its share of the engines and compute units.
  const uint32_t xccs = options.xccs.value_or(typical.xcc_count);
  return {typical.target, xccs, options.engines.value_or(typical.se_count / typical.xcc_count * xccs),
          options.compute_units.value_or(typical.cu_count / typical.xcc_count * xccs),
          options.arrays_per_engine.value_or(typical.arrays_per_se)};
}

std::string stream_listing(const run::DryPackets& packets, const std::string& target) {
  std::string listing;
  for (const auto& [name, words] : packets.streams) {
    size_t needed = 0;
    if (aqlprof_disassemble(target.c_str(), words.data(), words.size(), nullptr, 0, &needed) != AQLPROF_OK) {
      throw std::runtime_error(aqlprof_last_error());
    }
    std::string text(needed - 1, ' ');
    aqlprof_disassemble(target.c_str(), words.data(), words.size(), text.data(), needed, nullptr);
    listing += fmt::format("\n{}: {} dwords ({} bytes)\n{}", name, words.size(), words.size() * 4, text);
  }
  return listing;
}

std::string counter_listing(const PacketsOptions& options, const metrics::Topology& gpu) {
  const metrics::Catalogue catalogue(gpu, metrics::read_definition_files(options.definition_files));
  const auto quantities = catalogue.resolve_all(metrics::split_requests(options.names));
  const std::vector<metrics::Pass> passes = metrics::plan_passes(catalogue, quantities).passes;
  if (passes.empty()) throw std::runtime_error("name at least one counter, such as SQ_WAVES, or give --att");
  std::string listing;
  for (size_t i = 0; i < passes.size(); ++i) {
    listing += passes.size() == 1 ? "counters:" : fmt::format("\npass {} of {}:", i + 1, passes.size());
    for (const metrics::Counter& counter : passes[i].counters) listing += " " + catalogue.name_of(counter);
    const run::DryPackets packets = run::counter_packets(gpu, passes[i].events);
    const auto [address, bytes] = packets.results;
    listing += fmt::format("\nresults: {} samples ({} bytes) at {:#x}\n{}", bytes / sizeof(uint64_t), bytes,
                           address, stream_listing(packets, gpu.target));
  }
  return listing;
}

std::string trace_listing(const PacketsOptions& options, const metrics::Topology& gpu) {
  std::vector<records::TraceParameter> parameters{
      {run::kTargetCu, options.target_cu},
      {run::kEngineMask, options.engine_mask},
      {run::kSimdSelection, options.simd},
      {run::kBufferSize, static_cast<uint32_t>(options.buffer_bytes)},
      {run::kBufferSizeHigh, static_cast<uint32_t>(options.buffer_bytes >> 32)},
      {run::kBufferCount, options.buffer_count}};
  parameters.insert(parameters.end(), options.parameters.begin(), options.parameters.end());
  const run::DryPackets packets = run::trace_packets(gpu, parameters);
  std::string listing =
      fmt::format("status records: {} bytes at {:#x}\n", packets.results.bytes, packets.results.address);
  for (size_t i = 0; const auto& [address, bytes] : packets.trace_buffers) {
    listing += fmt::format("buffer {}: {} bytes at {:#x}\n", i++, bytes, address);
  }
  return listing + stream_listing(packets, gpu.target);
}

void show_packets(const PacketsOptions& options) {
  const metrics::Topology gpu = topology_of(options);
  const std::string listing = options.trace ? trace_listing(options, gpu) : counter_listing(options, gpu);
  fmt::print("{}: XCCs {}, engines {}, arrays per engine {}, compute units {}\n{}", gpu.target, gpu.xcc_count,
             gpu.se_count, gpu.arrays_per_se, gpu.cu_count, listing);
}

uint32_t parse_word(std::string_view text) { return parse_number(text); }

records::TraceParameter parse_parameter(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == text.npos) throw std::invalid_argument(in_quotes(text) + " is not NUMBER=VALUE");
  return {parse_word(text.substr(0, equals)), parse_word(text.substr(equals + 1))};
}

// Numbers are read as `aqlprof run` reads them.
CLI::Option* add_parsed(CLI::App& command, const char* flag, const char* value_name, const char* help,
                        const std::function<void(std::string_view)>& take) {
  return command.add_option(flag)
      ->description(help)
      ->option_text(value_name)
      ->each([=](const std::string& text) { run::with_origin(flag, [&] { take(text); }); });
}

void add_topology_options(CLI::App& command, PacketsOptions& options) {
  const auto add = [&](const char* flag, std::optional<uint32_t>& count, const char* help) {
    add_parsed(command, flag, "N", help, [&count](auto text) { count = parse_word(text); });
  };
  add("--xccs", options.xccs, "XCCs, if not those of a typical product");
  add("--engines", options.engines, "Shader engines, over all XCCs");
  add("--arrays-per-engine", options.arrays_per_engine, "Shader arrays in each engine");
  add("--compute-units", options.compute_units, "Compute units, over all XCCs");
}

void add_trace_options(CLI::App& command, CLI::Option* trace, PacketsOptions& options) {
  const auto add = [&](const char* flag, auto& value, auto parse, const char* value_name, const char* help) {
    add_parsed(command, flag, value_name, help, [&value, parse](auto text) {
      value = parse(text);
    })->needs(trace);
  };
  add("--att-target-cu", options.target_cu, parse_word, "N",
      "Compute unit (RDNA: WGP) to trace in detail [1]");
  add("--att-shader-engine-mask", options.engine_mask, parse_word, "MASK", "Engines to trace [0x1]");
  add("--att-simd-select", options.simd, parse_word, "N", "gfx9: a mask of SIMDs; later: a SIMD [0xF]");
  add("--att-buffer-size", options.buffer_bytes, parse_size, "BYTES", "Size of the trace buffer [256M]");
  add("--att-buffers", options.buffer_count, parse_word, "N", "Buffers to swap between [1]");
  add_parsed(command, "--att-parameter", "NUMBER=VALUE", "Any parameter of the library, by its number",
             [&options](auto text) { options.parameters.push_back(parse_parameter(text)); })
      ->take_all()
      ->needs(trace);
}

}  // namespace

void add_packets_command(CLI::App& app) {
  const auto options = std::make_shared<PacketsOptions>();
  CLI::App* command = app.add_subcommand("packets", "Show the packets for counters or a thread trace");
  command->add_option("--gpu", options->gpu, "A target, such as gfx90a")->type_name("TARGET")->required();
  add_topology_options(*command, *options);
  CLI::Option* trace = command->add_flag("--att", options->trace, "A thread trace, in place of counters");
  add_trace_options(*command, trace, *options);
  add_extra_counters(*command, options->definition_files)->excludes(trace);
  command->add_option("NAME", options->names, "Such as SQ_WAVES, FETCH_SIZE, TCC_HIT[3] or TCC[3]:17")
      ->excludes(trace);
  command->callback([options] { show_packets(*options); });
}

}  // namespace aqlprof::cli
