// For programs that open hsakmt more than once: its version 5.2 loses a few bytes each time.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:libhsakmt.so";
}
