// Keeps a run's files apart from earlier results of the same name, until they are fit to replace them.
//
// The run writes to DIR/NAME_records/unfinished_*/, which is laid out as DIR is.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "profiler/results/run.h"
#include "profiler/run/name_lock.h"

namespace aqlprof::run {

class Staging {
 public:
  // `prefix` is DIR/NAME. Throws if the name is in use, or results could not be written under it.
  Staging(std::filesystem::path prefix, const results::Run& run, std::optional<size_t> only_pass);

  // Removes the unfinished folder, unless it holds results.
  ~Staging();

  // Where the run's files are at present, as DIR/NAME.
  const std::filesystem::path& prefix() const { return prefix_; }
  std::filesystem::path records() const { return results::records_folder(prefix_); }

  // Call once there are records: from then on, an error of ours removes nothing.
  void keep() { kept_ = true; }

  // After the last pass. Moves the files into place, or says why the earlier ones stay. False if they stay
  // and the run has nothing to show.
  bool settle(const std::vector<results::Shortfall>& shortfalls, bool has_dispatches);

  // Notes the outputs that were written from records(), and removes those of the earlier run that are left.
  void note_outputs(const std::vector<std::filesystem::path>& files) const;

 private:
  using Sources = std::map<size_t, std::filesystem::path>;  // the records folder that has each pass

  std::vector<size_t> own_passes() const;
  void add_waiting_passes(results::Run& run, Sources& sources) const;
  void publish(results::Run run, const Sources& sources, const std::optional<results::Run>& earlier);
  void remove_unfinished(bool all) const;

  const std::filesystem::path destination_;
  const std::filesystem::path home_;  // DIR/NAME_records
  const std::optional<size_t> only_pass_;
  const size_t passes_;
  const NameLock lock_;
  const std::string kind_;  // starts the folder's name, and is the same for runs of the same passes
  const std::filesystem::path folder_;
  std::filesystem::path prefix_;
  bool kept_ = false;
};

}  // namespace aqlprof::run
