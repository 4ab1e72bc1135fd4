#include "profiler/run/substitute.h"

#include <cstdlib>

#include "base/descriptor.h"
#include "base/preload.h"
#include "base/readable.h"
#include "profiler/run/redirect.h"

namespace aqlprof::run {
namespace {

class LoadLog {
 public:
  LoadLog()
      : path_(absolute(std::filesystem::temp_directory_path()) / "aqlprof-exec-XXXXXX"),
        file_(mkostemp(path_.data(), O_CLOEXEC), "cannot make a temporary file") {}
  ~LoadLog() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }
  bool empty() const { return lseek(file_.get(), 0, SEEK_END) == 0; }

 private:
  std::string path_;
  Descriptor file_;
};

}  // namespace

Ending run_on_our_library(const std::vector<std::string>& command, const Machine& machine,
                          const std::filesystem::path& library_dir) {
  const std::string library = library_dir / AQLPROF_LIBRARY_SONAME;
  Environment environment = machine.environment();
  add_preload(environment, library_dir / "aqlprof/libaqlprof-redirect.so");
  add_preload(environment, library);
  check_program(command);

  const LoadLog log;
  environment[AQLPROF_EXEC_LOG] = log.path();
  const Ending ending = machine.run(command, environment);

  notice(log.empty()
             ? "our library was not loaded: nothing asked for " AQLPROF_LIBRARY_NAME
               ". Recent builds of rocprofiler-sdk have their own copy linked in, and cannot be switched"
             : "our library was loaded: " + library);
  return ending;
}

}  // namespace aqlprof::run
