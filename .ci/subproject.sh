# shellcheck shell=bash
# An outside project gets the core library alone from a git URL. It builds with clang, on a ROCR that
# is named in AMD's way, and may find none of the packages that the command and the tests need.
source .ci/common.sh
install_newer_rocr

checkout=$PWD
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT
cp -r test/packaging "$away/project"
cd "$away" || exit

# That ROCR needs its own C++ runtime, which is newer than the one that the linker sees.
CC=clang-14 CXX=clang++-14 LDFLAGS=-Wl,--allow-shlib-undefined CMAKE_DEBUG_TRACE=1 \
  CMAKE_PREFIX_PATH=$newer_rocr/lib:$newer_rocr/include/hsa \
  cmake -S project -B build --log-level=NOTICE --no-warn-unused-cli -DAQLPROF_WERROR=ON \
  -DREPOSITORY="file://$checkout" -DREVISION="$(git -C "$checkout" rev-parse HEAD)" \
  -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,fmt,GTest,hsakmt,nlohmann_json,yaml-cpp}=ON
cmake --build build --parallel "$(nproc)"

expect_line '^Counted 4000 waves of 4000' "$checkout/build/bin/aqlprof" sim --gpu gfx942 -- \
  env LD_LIBRARY_PATH="$away/build/_deps/aqlprof-build/lib" build/counters >trace.txt
# Only the library that was just built has its debug trace on.
grep 'aqlprofile: gfx942 start' trace.txt
