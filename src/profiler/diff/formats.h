// The forms in which a comparison is written.
#pragma once

#include "base/text_output.h"
#include "profiler/diff/comparison.h"
#include "profiler/diff/gate.h"

namespace aqlprof::diff {

void write_table(const Comparison& comparison, const Gate& gate, TextOutput& out);
void write_markdown(const Comparison& comparison, const Gate& gate, TextOutput& out);
void write_page(const Comparison& comparison, const Gate& gate, TextOutput& out);
void write_json(const Comparison& comparison, const Gate& gate, TextOutput& out);

// The rulings and the doubts alone, for a terminal.
void write_rulings(const Gate& gate, TextOutput& out);

}  // namespace aqlprof::diff
