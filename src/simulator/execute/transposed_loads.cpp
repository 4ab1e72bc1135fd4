// Loads that transpose a tile on its way to the registers: an ordinary load, and then an exchange among a
// group of lanes. If any lane is active, all take part.
#include <algorithm>
#include <array>

#include "simulator/execute/numbers.h"
#include "simulator/execute/packed_numbers.h"

namespace aqlprof::sim::execute {
namespace {

struct Transposition {
  const char* name;
  const char* plain_load;
  uint32_t bits;      // of an element
  uint32_t elements;  // that a lane loads
  uint32_t group;     // its lanes load the rows of a tile that is this wide, and each gets a column
};

constexpr Transposition kTranspositions[] = {
    {"ds_read_b64_tr_b16", "ds_read_b64", 16, 4, 16},      {"ds_read_b64_tr_b8", "ds_read_b64", 8, 8, 16},
    {"ds_read_b96_tr_b6", "ds_read_b96", 6, 16, 16},       {"ds_read_b64_tr_b4", "ds_read_b64", 4, 16, 16},
    {"global_load_tr_b128", "global_load_b128", 16, 8, 8}, {"global_load_tr_b64", "global_load_b64", 8, 8, 8},
};

Action transposed_load(Decoding& decoding, const Transposition& tile) {
  const uint32_t loaded_rows = tile.bits * tile.elements / 32;
  // On gfx12 a wave of 64 loads no more than one of 32, and its later lanes get the later half of each
  // column.
  const uint32_t loaders = decoding.architecture.major == 9 ? 64 : 32;
  const uint32_t received = tile.elements * loaders / decoding.wave_size;
  decoding.syntax.mnemonic = tile.plain_load;
  return [=, load = (*instruction_set().find(tile.plain_load))(decoding),
          target = decoding.operand(0).first](Wave& wave) {
    const uint64_t exec = wave.exec();
    if (exec == 0) return;
    Row* rows = &wave.row(target);
    std::array<Row, 4> loaded;
    std::copy_n(rows, loaded_rows, loaded.begin());
    wave.set_mask(isa::kExec, low_bits<uint64_t>(loaders));
    load(wave);
    wave.set_mask(isa::kExec, exec);
    std::swap_ranges(rows, rows + loaded_rows, loaded.begin());

    for (uint32_t lane = 0; lane < wave.size; ++lane) {
      const uint32_t column = lane % tile.group;
      for (uint32_t position = 0; position < received; ++position) {
        const uint32_t element = (lane / loaders * received + position) * tile.group + column;
        const uint32_t source = lane % loaders - column + element / tile.elements;
        put_code(rows, lane, position, tile.bits,
                 code_at(loaded.data(), source, element % tile.elements, tile.bits));
      }
    }
  };
}

}  // namespace

void define_transposed_loads(InstructionSet& set) {
  for (const Transposition& tile : kTranspositions) {
    set.define(tile.name, [&tile](Decoding& decoding) { return transposed_load(decoding, tile); });
  }
}

}  // namespace aqlprof::sim::execute
