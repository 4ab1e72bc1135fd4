# shellcheck shell=bash
# What several jobs share. Their build trees and other files are in build/ci.

# configure NAME CMAKE_ARGUMENT...: an unoptimised tree, since the tests take less time than the optimiser.
# lld links it four times as fast.
configure() {
  LDFLAGS='-B/usr/lib/llvm-22/bin -fuse-ld=lld' \
    cmake -S . -B "build/ci/$1" --log-level=NOTICE -DCMAKE_UNITY_BUILD=ON -DAQLPROF_WERROR=ON \
    -DAQLPROF_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_{C,CXX}_FLAGS_DEBUG=-g1 "${@:2}"
}

configure_with_clang() {
  CC=clang-14 CXX=clang++-14 configure "$1" \
    -DAQLPROF_BUILD_BENCHMARKS=ON -DAQLPROF_BUILD_FUZZERS=ON -DAQLPROF_SANITIZE=address,undefined
}

# run_tests TREE CTEST_ARGUMENT...
run_tests() {
  ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"
}

# ROCR 6.3 knows gfx942, gfx11 and gfx12, which Debian's does not.
newer_rocr=$PWD/build/ci/rocr-6.3.3
install_newer_rocr() {
  [[ -d $newer_rocr ]] || micromamba create --quiet -y -p "$newer_rocr" -c conda-forge rocr-runtime=6.3.3
}

with_newer_rocr() {
  install_newer_rocr
  # Its folder also holds curl and much else, which the command's other programs must not load.
  mkdir -p build/ci/rocr-alone
  ln -sf "$newer_rocr"/lib/lib{hsa-runtime64,stdc++,gcc_s}.so* build/ci/rocr-alone
  LD_LIBRARY_PATH=$PWD/build/ci/rocr-alone "$@"
}

# Fails unless the command prints a line that matches the pattern, on either stream.
expect_line() {
  "${@:2}" 2>&1 | awk -v pattern="$1" '{ print } $0 ~ pattern { found = 1 } END { exit !found }'
}
