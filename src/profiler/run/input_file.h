// Reads the files of `-i`: rocprofv3's text, YAML and JSON, and rocprof's text and XML.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/run/options.h"

namespace aqlprof::run {

inline constexpr size_t kMaxInputBytes = 1 << 20;
inline constexpr size_t kMaxJobs = 1000;

// Undoes what editors, web pages and `cat` add: byte-order marks, no-break spaces and other line ends.
std::string plain_lines(std::string_view original, const std::string& file);

// Each returns the options of every job, or `pmc` line. They throw std::invalid_argument, with file and line.
std::vector<Options> parse_text_input(std::string_view text, const std::string& file);
std::vector<Options> parse_job_input(std::string_view text, const std::string& file);  // YAML or JSON
std::vector<Options> parse_xml_input(std::string_view text, const std::string& file);

// The extension selects the format: .yaml, .yml and .json hold jobs, .xml is rocprof's, and all else is text.
std::vector<Options> read_input_file(const std::filesystem::path& path);

// The folder that rocprofv3 gives the job of this number in such a file: pmc_1 or pass_1.
std::string job_folder(const std::filesystem::path& path, size_t number);

// JSON that parse_job_input() reads as these jobs.
std::string job_file_text(const std::vector<Options>& jobs);

}  // namespace aqlprof::run
