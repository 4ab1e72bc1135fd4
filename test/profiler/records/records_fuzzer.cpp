// A record file is read to its end or refused, whatever it holds.
#include "profiler/records/records.h"
#include "support/process.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const aqlprof::test::TempDir folder;
  folder.write("1-1.records", {reinterpret_cast<const char*>(data), size});
  aqlprof::records::tally_records(folder.path());
  return 0;
}
