# shellcheck shell=bash
# With gcc, whose AddressSanitizer is a shared library that the simulator can preload.
source .ci/common.sh

configure address -DAQLPROF_SANITIZE=address,undefined
cmake --build build/ci/address --parallel "$(nproc)"
run_tests build/ci/address

configure thread -DAQLPROF_SANITIZE=thread
cmake --build build/ci/thread --parallel "$(nproc)" --target threads_tests
run_tests build/ci/thread -L threads
