// Reads the dynamic section of an object that dl_iterate_phdr shows. For C as well.
#pragma once

#include <link.h>
#include <string.h>

// The first name with that tag, such as DT_NEEDED, that begins with `start`; or null.
static inline const char* aqlprof_dynamic_name(const struct dl_phdr_info* object, long tag,
                                               const char* start) {
  const ElfW(Dyn)* entries = NULL;
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
      entries = (const ElfW(Dyn)*)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
  }
  ElfW(Addr) strings = 0;
  for (const ElfW(Dyn)* entry = entries; entry != NULL && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
  }
  // The loader relocates the section, unless it is read-only.
  if (strings < object->dlpi_addr) strings += object->dlpi_addr;
  for (const ElfW(Dyn)* entry = entries; entry != NULL && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != tag) continue;
    const char* name = (const char*)(strings + entry->d_un.d_val);
    if (strncmp(name, start, strlen(start)) == 0) return name;
  }
  return NULL;
}
