#include "library/hw/streaming.h"

namespace aqlprof::hw {
namespace {

// clang-format off
constexpr StreamedBlock kGfx94Streamed[] = {
    // block, mux id, lanes, only 32 bits
    {kCpc, 1, 4}, {kCpf, 2, 4}, {kTca, 5, 8}, {kTcc, 4, 8},
    {kSpi, 8, 16}, {kSq, 9, 16, true}, {kTa, 5, 4}, {kTcp, 7, 8}, {kTd, 6, 4},
};

constexpr StreamedBlock kGfx12Streamed[] = {
    {kCpg, 0, 4}, {kCpc, 1, 4}, {kCpf, 2, 4}, {kGcr, 4, 8}, {kGl2a, 7, 16}, {kGl2c, 8, 16}, {kSdma, 9, 8},
    {kGcea, 11, 4}, {kCha, 12, 16}, {kChc, 13, 16}, {kGcVml2Spm, 16, 8},
    {kTa, 5, 4}, {kTd, 6, 4}, {kTcp, 7, 8}, {kSpi, 8, 24}, {kSqg, 9, 16, true}, {kGl1a, 10, 16},
    {kGl1c, 12, 16}, {kSq, 17, 16}, {kGceaSe, 19, 4},
};

constexpr uint8_t kMi300Cpc[] = {0x1F};
constexpr uint8_t kMi300Cpf[] = {0x23};
constexpr uint8_t kMi300Tca[] = {0x14, 0x18};
constexpr uint8_t kMi300Tcc[] = {
    0x0F, 0x0F, 0x0C, 0x0E, 0x0E, 0x13, 0x13, 0x19, 0x13, 0x13, 0x12, 0x13, 0x13, 0x17, 0x17, 0x1D,
};
constexpr uint8_t kMi300Spi[] = {0x10, 0x19, 0x1D, 0x13};
constexpr uint8_t kMi300Sq[] = {0x10, 0x1D, 0x21, 0x12};
constexpr uint8_t kMi300Cus[] = {
    0x17, 0x15, 0x13, 0x11, 0x0F, 0x0D, 0x0B, 0x09, 0x07, 0x05,
    0x18, 0x16, 0x14, 0x12, 0x10, 0x0E, 0x0C, 0x0A, 0x08, 0x06,
    0x1C, 0x1A, 0x18, 0x16, 0x14, 0x12, 0x10, 0x0E, 0x0C, 0x0A,
    0x1A, 0x18, 0x16, 0x14, 0x12, 0x10, 0x0E, 0x0C, 0x0A, 0x08,
};
constexpr BlockDelays kMi300Delays[] = {
    {kCpc, "CPC", kMi300Cpc}, {kCpf, "CPF", kMi300Cpf}, {kSpi, "SPI", kMi300Spi},
    {kSq,  "SQG", kMi300Sq},  {kTa,  "TA",  kMi300Cus}, {kTca, "TCA", kMi300Tca},
    {kTcc, "TCC", kMi300Tcc}, {kTcp, "TCP", kMi300Cus}, {kTd,  "TD",  kMi300Cus},
};

constexpr uint8_t kMi350Cpc[] = {0x31};
constexpr uint8_t kMi350Cpf[] = {0x33};
constexpr uint8_t kMi350Tca[] = {0x2B, 0x2D};
constexpr uint8_t kMi350Tcc[] = {
    0x21, 0x23, 0x27, 0x22, 0x23, 0x25, 0x27, 0x29, 0x24, 0x25, 0x29, 0x25, 0x27, 0x27, 0x29, 0x2B,
};
constexpr uint8_t kMi350Engines[] = {0x25, 0x2D, 0x2F, 0x2B};
constexpr uint8_t kMi350Cus[] = {
    0x29, 0x25, 0x21, 0x1D, 0x19, 0x15, 0x11, 0x0D, 0x09,
    0x2A, 0x26, 0x22, 0x1E, 0x1A, 0x16, 0x12, 0x0E, 0x0A,
    0x2B, 0x28, 0x24, 0x20, 0x1C, 0x18, 0x14, 0x10, 0x0C,
    0x2A, 0x26, 0x22, 0x1E, 0x1A, 0x16, 0x12, 0x0E, 0x0A,
};
constexpr uint8_t kMi350Tcp[] = {
    0x29, 0x25, 0x21, 0x1D, 0x19, 0x15, 0x11, 0x0D, 0x09,
    0x2A, 0x26, 0x22, 0x1E, 0x1A, 0x16, 0x12, 0x0E, 0x0A,
    0x2A, 0x28, 0x24, 0x20, 0x1C, 0x18, 0x14, 0x10, 0x0C,
    0x2A, 0x27, 0x23, 0x1F, 0x1B, 0x17, 0x13, 0x0F, 0x0B,
};
constexpr BlockDelays kMi350Delays[] = {
    {kCpc, "CPC", kMi350Cpc},     {kCpf, "CPF", kMi350Cpf}, {kSpi, "SPI", kMi350Engines},
    {kSq,  "SQG", kMi350Engines}, {kTa,  "TA",  kMi350Cus}, {kTca, "TCA", kMi350Tca},
    {kTcc, "TCC", kMi350Tcc},     {kTcp, "TCP", kMi350Tcp}, {kTd,  "TD",  kMi350Cus},
};
// clang-format on

}  // namespace

constexpr StreamDesign kGfx94Streams{.blocks = kGfx94Streamed,
                                     .mux_lane = {"mux lane", 0x003F},
                                     .mux_instance = {"mux instance", 0xF800},
                                     .mux_block = {"mux block", 0x07C0},
                                     .mux_timestamp = {0xF0F0, 0xF0F0, 0xF0F0, 0xF0F0},
                                     .least_interval = 32,
                                     .most_interval = 0x10000 - 32,
                                     .interval_step = 32};

constexpr StreamDesign kGfx12Streams{.blocks = kGfx12Streamed,
                                     .mux_lane = {"mux lane", 0x001F},
                                     .mux_instance = {"mux instance", 0x07E0},
                                     .mux_block = {"mux block", 0xF800},
                                     .mux_timestamp = {0xF840, 0xF841, 0xF842, 0xF843},
                                     .least_interval = 1,
                                     .most_interval = 0x10000,
                                     .interval_step = 1,
                                     .interval_bias = 1,
                                     .has_reference_clock = true,
                                     .forces_last_sample = true};

constexpr StreamTiming kMi300Timing{0x27, kMi300Delays, false};
constexpr StreamTiming kMi350Timing{0x33, kMi350Delays, true};

}  // namespace aqlprof::hw
