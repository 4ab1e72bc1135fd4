// Stands in for the GPU model, and runs no commands, until src/sim/gpu has one.
#include "sim/gpu/device.h"

namespace aqlprof::sim::gpu {

struct Device::State {};
Device::Device(const Silicon&, Host&) {}
Device::~Device() = default;
void Device::run_packet(QueueId, const void*) {}
DispatchId Device::begin_dispatch(QueueId, const Dispatch&) { return 0; }
bool Device::end_dispatch(DispatchId) { return true; }
void Device::write_back() {}

}  // namespace aqlprof::sim::gpu
