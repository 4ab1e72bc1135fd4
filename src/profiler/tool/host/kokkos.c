// A tool for Kokkos, which makes ROCTx ranges of its kernels, regions, sections and fences. The interposer
// has ROCTx's functions.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void roctxMarkA(const char* message);
int roctxRangePushA(const char* message);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char* message);
void roctxRangeStop(uint64_t id);

struct Section {
  char* name;
  uint64_t range;  // 0 unless it is running
};

static pthread_mutex_t sections_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct Section* sections;
static uint32_t section_count;

#pragma GCC visibility push(default)

// Without this, Kokkos would wait for the GPU before and after each kernel.
void kokkosp_request_tool_settings(uint32_t count, bool* requires_global_fencing) {
  if (count > 0) *requires_global_fencing = false;
}

void kokkosp_init_library(int order, uint64_t version, uint32_t device_count, void* devices) {
  (void)order, (void)version, (void)device_count, (void)devices;
  roctxMarkA("Kokkos::Initialization Complete");
}

void kokkosp_finalize_library(void) { roctxMarkA("Kokkos::Finalization Complete"); }

#define KERNEL_RANGE(pattern)                                                              \
  void kokkosp_begin_parallel_##pattern(const char* name, uint32_t device, uint64_t* id) { \
    (void)device;                                                                          \
    *id = (uint64_t)roctxRangePushA(name);                                                 \
  }                                                                                        \
  void kokkosp_end_parallel_##pattern(uint64_t id) { (void)id, roctxRangePop(); }

KERNEL_RANGE(for)
KERNEL_RANGE(reduce)
KERNEL_RANGE(scan)

void kokkosp_push_profile_region(const char* name) { roctxRangePushA(name); }
void kokkosp_pop_profile_region(void) { roctxRangePop(); }
void kokkosp_profile_event(const char* name) { roctxMarkA(name); }

void kokkosp_begin_fence(const char* name, uint32_t device, uint64_t* id) {
  (void)device;
  *id = roctxRangeStartA(name);
}

void kokkosp_end_fence(uint64_t id) { roctxRangeStop(id); }

// A destroyed section leaves its place to the next.
void kokkosp_create_profile_section(const char* name, uint32_t* id) {
  pthread_mutex_lock(&sections_mutex);
  for (*id = 0; *id < section_count && sections[*id].name != NULL;) ++*id;
  struct Section* grown = *id == section_count ? realloc(sections, (*id + 1) * sizeof *sections) : NULL;
  if (grown != NULL) sections = grown, ++section_count;
  if (*id < section_count) sections[*id] = (struct Section){strdup(name), 0};
  pthread_mutex_unlock(&sections_mutex);
}

enum Change { kStart, kStop, kDestroy };

static void change_section(uint32_t id, enum Change change) {
  pthread_mutex_lock(&sections_mutex);
  if (id < section_count) {
    struct Section* section = &sections[id];
    if (section->range != 0) roctxRangeStop(section->range);
    section->range = change == kStart ? roctxRangeStartA(section->name) : 0;
    if (change == kDestroy) free(section->name), section->name = NULL;
  }
  pthread_mutex_unlock(&sections_mutex);
}

void kokkosp_start_profile_section(uint32_t id) { change_section(id, kStart); }
void kokkosp_stop_profile_section(uint32_t id) { change_section(id, kStop); }
void kokkosp_destroy_profile_section(uint32_t id) { change_section(id, kDestroy); }

#pragma GCC visibility pop
