// For subcommands that end in `-- PROGRAM ARGUMENT...`.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/escape.h"
#include "base/process.h"
#include "base/readable.h"
#include "base/words.h"
#include "profiler/cli/commands.h"

namespace aqlprof::cli {

// Keeps the words exactly as they were typed. An open-ended positional would split the word `[1,2]`, so this
// one expects more words than there can be. And a list option swallows the `--`, so the program's name must
// also end the options.
inline CLI::Option* add_program_words(CLI::App& command, std::vector<std::string>& words,
                                      const char* usage = "-- PROGRAM [ARGUMENT...]") {
  constexpr int kMoreThanAnyCommand = 1 << 24;
  struct Usage : CLI::Formatter {
    std::string make_option_usage(const CLI::Option* /*program*/) const override { return text; }
    std::string text;
  };
  const auto formatter = std::make_shared<Usage>();
  formatter->text = usage;
  command.formatter(formatter)->positionals_at_end()->allow_extras();
  return command.add_option("PROGRAM", "The program and its arguments, after --")
      ->expected(kMoreThanAnyCommand)
      ->allow_extra_args(false)
      ->take_all()
      ->option_text("...")
      ->each([&words](const std::string& word) { words.push_back(word); });
}

// CLI11's own message would count the `--` among them.
inline void refuse_unknown_flags(const CLI::App& command) {
  for (const std::string& word : command.remaining()) {
    if (word == "--" || !word.starts_with('-')) continue;
    std::vector<std::string> flags;
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
    }
    throw CLI::ValidationError("The flag " + in_quotes(word) + " is not supported" +
                               suggestion(word.substr(0, word.find('=')), {flags.begin(), flags.end()}));
  }
}

inline void require_program(const std::vector<std::string>& words) {
  if (words.empty()) throw CLI::ValidationError("No program is named: end the command with -- PROGRAM");
}

// Ends as the program did. `work` has cleaned up by then.
inline void end_like(const std::function<Ending()>& work) {
  Ending ending;
  try {
    ending = work();
  } catch (const StartError& error) {
    notice(error.what());
    ending.code = error.code;
  }
  if (ending.code != 0) throw CLI::RuntimeError(pass_on(ending));
}

}  // namespace aqlprof::cli
