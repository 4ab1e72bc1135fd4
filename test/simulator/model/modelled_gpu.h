// Executes kernels on a built-in chip, and profiles them through the catalogue, the library's packets and the
// simulated registers, with no runtime.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "aqlprof/metrics.h"
#include "simulator/execute/bare_gpu.h"
#include "simulator/gpu/client.h"
#include "simulator/model/model.h"

namespace aqlprof::sim::model {

struct Quantity {
  double total = 0;
  std::vector<double> values;  // for each place that the chip has

  bool operator==(const Quantity&) const = default;
};

struct Profile {
  std::map<std::string, Quantity> quantities;
  uint64_t nanoseconds = 0;

  double operator[](const std::string& name) const { return quantities.at(name).total; }
};

struct Trace {
  std::vector<uint8_t> bytes;
  bool overflowed = false;
};

// Its functions throw std::runtime_error if a kernel is stopped, or a call fails.
class ModelledGpu : public test::BareGpu {
 public:
  ModelledGpu(const std::string& chip, const std::filesystem::path& code_object);

  const gpu::Floorplan& plan() const { return rig_.plan; }

  // Null if the catalogue has no such counter or metric for this chip.
  const aqlprof_definition_t* definition(const std::string& name) const;

  std::shared_ptr<Model> watch(const execute::Launch& launch, std::vector<execute::Observer*> others = {});
  // One execution serves all passes.
  Profile profile(const execute::Launch& launch, const std::vector<std::string>& names);
  // Of the first engine, whose first SIMD is traced in detail unless the parameters say otherwise.
  Trace trace(const execute::Launch& launch, std::vector<aqlprofile_att_parameter_t> parameters = {},
              std::vector<execute::Observer*> others = {});

 private:
  void send(const void* packet) { rig_.device.run_packet(gpu::Rig::kQueue, packet); }

  gpu::Rig rig_;
  std::unique_ptr<aqlprof_catalogue_t, void (*)(aqlprof_catalogue_t*)> catalogue_;
};

}  // namespace aqlprof::sim::model
