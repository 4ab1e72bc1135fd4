// Where HIP's tracing data holds the arguments that we want, in bytes from its start. They are those of
// HIP 6 and 7, and but for a few, of HIP 5.
#pragma once

#include <cstdint>
#include <string_view>

namespace aqlprof::tool {

struct HipArguments {
  enum Effect : uint8_t { kNone, kCreatesStream, kDestroysStream, kRegistersMemory, kUnregistersMemory };
  static constexpr uint8_t kFirst = 16;
  static constexpr uint8_t kSecond = 24;

  std::string_view function;
  uint8_t stream = 0;  // each is 0 if there is none
  uint8_t destination = 0;
  uint8_t source = 0;
  Effect effect = kNone;  // on the first argument
};

// The functions that can launch a kernel or copy memory, and those that we keep track of.
inline constexpr HipArguments kHipArguments[] = {
    {"hipDrvLaunchKernelEx", 56},
    {"hipExtLaunchKernel", 72},
    {"hipExtModuleLaunchKernel", 56},
    {"hipGraphLaunch", 24},
    {"hipGraphUpload", 24},
    {"hipHccModuleLaunchKernel", 56},
    {"hipLaunchCooperativeKernel", 72},
    {"hipLaunchKernel", 72},
    {"hipLaunchKernelExC", 56},
    {"hipModuleLaunchCooperativeKernel", 56},
    {"hipModuleLaunchKernel", 56},

    {"hipDrvMemcpy3DAsync", 208},
    {"hipMemcpy", 0, 16, 24},
    {"hipMemcpy2D", 0, 16, 32},
    {"hipMemcpy2DAsync", 72, 16, 32},
    {"hipMemcpy2DFromArrayAsync", 80, 16},
    {"hipMemcpy2DToArrayAsync", 80, 0, 40},
    {"hipMemcpy3DAsync", 184},
    {"hipMemcpyAsync", 48, 16, 24},
    {"hipMemcpyAtoHAsync", 48, 16},
    {"hipMemcpyBatchAsync", 144},
    {"hipMemcpyDtoDAsync", 40},
    {"hipMemcpyDtoH", 0, 16},
    {"hipMemcpyDtoHAsync", 40, 16},
    {"hipMemcpyFromSymbol", 0, 16},
    {"hipMemcpyFromSymbolAsync", 56, 16},
    {"hipMemcpyHtoAAsync", 48, 0, 32},
    {"hipMemcpyHtoD", 0, 0, 24},
    {"hipMemcpyHtoDAsync", 40, 0, 24},
    {"hipMemcpyParam2DAsync", 152},
    {"hipMemcpyPeerAsync", 56},
    {"hipMemcpyToSymbol", 0, 0, 24},
    {"hipMemcpyToSymbolAsync", 56, 0, 24},
    {"hipMemcpyWithStream", 48, 16, 24},

    {"hipMemPrefetchAsync", 40},
    {"hipMemset2DAsync", 56},
    {"hipMemset3DAsync", 80},
    {"hipMemsetAsync", 40},
    {"hipMemsetD16Async", 40},
    {"hipMemsetD2D16Async", 56},
    {"hipMemsetD2D32Async", 56},
    {"hipMemsetD2D8Async", 56},
    {"hipMemsetD32Async", 40},
    {"hipMemsetD8Async", 40},
    {"hipStreamBatchMemOp", 16},
    {"hipStreamWaitValue32", 16},
    {"hipStreamWaitValue64", 16},
    {"hipStreamWriteValue32", 16},
    {"hipStreamWriteValue64", 16},

    {.function = "hipExtStreamCreateWithCUMask", .effect = HipArguments::kCreatesStream},
    {.function = "hipStreamCreate", .effect = HipArguments::kCreatesStream},
    {.function = "hipStreamCreateWithFlags", .effect = HipArguments::kCreatesStream},
    {.function = "hipStreamCreateWithPriority", .effect = HipArguments::kCreatesStream},
    {.function = "hipStreamDestroy", .effect = HipArguments::kDestroysStream},
    {.function = "hipHostRegister", .effect = HipArguments::kRegistersMemory},
    {.function = "hipHostUnregister", .effect = HipArguments::kUnregistersMemory},
};

inline constexpr HipArguments kHip5Arguments[] = {
    {"hipDrvMemcpy3DAsync", 152},
    {"hipMemcpy2DToArrayAsync", 144, 0, 104},
};

}  // namespace aqlprof::tool
