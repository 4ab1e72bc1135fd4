// The subcommands of `aqlprof`. Each adds its options, and a callback that does its work.
// A callback throws std::exception to fail with a message, or CLI::RuntimeError to set the exit code.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace aqlprof::cli {

void add_run_command(CLI::App& app);
void add_report_command(CLI::App& app);
void add_analyze_command(CLI::App& app);
void add_diff_command(CLI::App& app);
void add_monitor_command(CLI::App& app);
void add_list_command(CLI::App& app);
void add_plan_command(CLI::App& app);
void add_packets_command(CLI::App& app);
void add_decode_command(CLI::App& app);
void add_gpus_command(CLI::App& app);
void add_selftest_command(CLI::App& app);
void add_exec_command(CLI::App& app);
void add_sim_command(CLI::App& app);

}  // namespace aqlprof::cli
