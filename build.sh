#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'TEXT'
Usage: ./build.sh [JOB...] [clean] [debug|release] [HSA_DIRECTORY] [-DNAME=VALUE...]

Builds aqlprof into build/, or the part of it that has changed. With no job, it installs nothing.
A job first names the Debian packages that it lacks, and installs them (with sudo, if not root).

Jobs:
  demo            Count waves on a GPU or on the simulator, and execute a kernel on the simulator
  test            Run the tests
  bench           Run the benchmarks
  docs            Write the manual into build/docs/html
  package         Make .deb and .rpm files in build/packages

Other arguments:
  clean           Remove build/. With more arguments, go on to build afresh
  debug, release  The build type, in place of CMAKE_BUILD_TYPE
  HSA_DIRECTORY   Use the HSA runtime that is installed there, such as /opt/rocm-6.3.3
  -DNAME=VALUE    Set a CMake variable
  -h, --help      Show this text

Environment:
  CMAKE_PREFIX_PATH           Where to look first, as in /opt/rocm/lib:/opt/rocm/include/hsa
  CMAKE_BUILD_TYPE            debug or release (the default)
  CMAKE_DEBUG_TRACE           1 builds a library that disassembles every packet on stderr
  CMAKE_BUILD_PARALLEL_LEVEL  How many compilers run at once (default: one for each core)
TEXT
}

refuse() {
  echo "build.sh: $1" >&2
  exit 2
}

build() {
  # A folder that exists keeps its generator.
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  # ROCm's parts are found anew, since the places to look may have changed.
  if ! cmake -S . -B build --log-level=NOTICE -DCMAKE_UNITY_BUILD=ON -U hsa-runtime64_DIR -U hsakmt_DIR \
    -DCMAKE_BUILD_TYPE="${build_type^}" -DCMAKE_DEBUG_TRACE="${CMAKE_DEBUG_TRACE:-0}" "${settings[@]}"; then
    packaging/requirements.sh build
    exit 1
  fi
  cmake --build build --parallel "$cores"
}

run_demo() {
  local on_gpu=(env "LD_LIBRARY_PATH=$PWD/build/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}") simulated=()
  if [[ ! -w /dev/kfd ]]; then
    if [[ -e /dev/kfd ]]; then echo "To use the GPU, join the group that owns /dev/kfd."; fi
    on_gpu=(build/bin/aqlprof sim --gpu gfx90a --) simulated=(--sim gfx90a)
  fi
  printf '\nA program that reads a counter through the library (docs/examples/counters.cpp):\n\n'
  "${on_gpu[@]}" build/examples/counters
  printf '\nA program that knows nothing of counters (docs/examples/plain.cpp), under the profiler:\n\n'
  rm -rf build/demo
  show build/bin/aqlprof run "${simulated[@]}" --pmc SQ_WAVES -d build/demo/plain -- build/examples/plain
  printf '\nA kernel that computes (docs/examples/saxpy.cpp). The simulator executes its machine code:\n\n'
  show build/bin/aqlprof run --sim gfx90a --execute --pmc SQ_WAVES SQ_INSTS_VALU FETCH_SIZE WRITE_SIZE \
    -d build/demo/saxpy -- build/examples/saxpy
}

run_test() {
  ctest --test-dir build --output-on-failure --no-tests=error --parallel "$cores"
}

run_bench() {
  for benchmark in build/bench/*; do
    case $benchmark in
      */sim_*) show build/bin/aqlprof sim --gpu gfx90a -- "$benchmark" ;;
      *) show "$benchmark" ;;
    esac
  done
}

run_docs() {
  for builder in html spelling; do
    sphinx-build -q -E -W --keep-going -b $builder -d build/docs/doctrees docs build/docs/$builder
  done
  echo "The manual is in $PWD/build/docs/html."
}

run_package() {
  cmake --build build --target package
}

show() {
  echo "\$ $*"
  "$@"
}

jobs=() settings=() clean=false
build_type=${CMAKE_BUILD_TYPE:-release}
cores=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
for argument; do
  case $argument in
    -h | --help) usage && exit ;;
    clean) clean=true ;;
    debug | release) build_type=$argument ;;
    demo | docs | package) jobs+=("$argument") ;;
    test) jobs+=(test) settings+=(-DAQLPROF_BUILD_TESTS=ON) ;;
    bench) jobs+=(bench) settings+=(-DAQLPROF_BUILD_BENCHMARKS=ON) ;;
    -D?*=*) settings+=("$argument") ;;
    *)
      [[ -d $argument ]] || refuse "'$argument' is neither a job nor a directory; see --help"
      hsa=$(realpath -- "$argument")
      [[ -f ${hsa%/include/hsa}/include/hsa/hsa.h || -f ${hsa%/*}/include/hsa/hsa.h ]] ||
        refuse "no HSA runtime is installed in '$argument': it has no include/hsa/hsa.h"
      export CMAKE_PREFIX_PATH=$hsa${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
      ;;
  esac
done
build_type=${build_type,,}
[[ $build_type =~ ^(debug|release|relwithdebinfo|minsizerel)$ ]] ||
  refuse "CMAKE_BUILD_TYPE is '$CMAKE_BUILD_TYPE', and should be debug or release"

cd "$(dirname "$(realpath "$0")")"
if $clean; then
  rm -rf build
  if (($# == 1)); then exit; fi
fi
case ${jobs[*]} in
  '') build ;;
  docs) packaging/requirements.sh --install docs ;;
  *)
    packaging/requirements.sh --install build kernels "${jobs[@]}"
    build
    ;;
esac
for job in "${jobs[@]}"; do "run_$job"; done
