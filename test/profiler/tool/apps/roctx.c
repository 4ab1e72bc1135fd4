// Stands for either ROCTx library, with a profiler attached that prints the messages.
#include <stdint.h>
#include <stdio.h>

static __thread int level;

void roctxMarkA(const char* message) { printf("own mark %s\n", message); }
int roctxRangePushA(const char* message) { return (void)message, level++; }
int roctxRangePop(void) { return level > 0 ? --level : -1; }
uint64_t roctxRangeStartA(const char* message) { return (void)message, 77; }
void roctxRangeStop(uint64_t id) { printf("own stop %d\n", (int)id); }
int roctxProfilerPause(uint64_t thread) { return (void)thread, 0; }
int roctxProfilerResume(uint64_t thread) { return (void)thread, 0; }
int roctxNameOsThread(const char* name) { return (void)name, 0; }
