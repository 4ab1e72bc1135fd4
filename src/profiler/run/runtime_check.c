// aqlprof-runtime-check: prints the HSA runtime's file, and exits with 77 if that runtime offers no GPU.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <stdio.h>

static hsa_status_t stop_at_gpu(hsa_agent_t agent, void* unused) {
  (void)unused;
  hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
  hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
  return type == HSA_DEVICE_TYPE_GPU ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

int main(void) {
  Dl_info library;
  if (dladdr(dlsym(RTLD_NEXT, "hsa_iterate_agents"), &library) == 0 || hsa_init() != HSA_STATUS_SUCCESS)
    return 1;
  const hsa_status_t search = hsa_iterate_agents(stop_at_gpu, NULL);
  hsa_shut_down();
  printf("libhsa-runtime64 => %s (loaded)\n", library.dli_fname);
  return search == HSA_STATUS_SUCCESS ? 77 : 0;
}
