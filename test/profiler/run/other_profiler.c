// Opens the library that its argument names, as ROCR and AMD's profilers do, and says whose it is.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (library == NULL) return 3;
  puts(dlsym(library, "aqlprofile_register_agent") != NULL ? "ours" : "another");
  return dlclose(library);
}
