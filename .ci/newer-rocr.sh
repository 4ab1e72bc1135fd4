# shellcheck shell=bash
# The same binaries under ROCR and HIP 6.3, and the public headers on top of its headers.
source .ci/common.sh

with_newer_rocr run_tests build -L simulator | tee build/ci/newer-rocr.log
for test in end_to_end.{gfx942,gfx950-as-gfx942,gfx1100,gfx1200,gfx1201} session_test.gfx1100; do
  grep -q "$test \.* *Passed" build/ci/newer-rocr.log
done

# The program was linked with HIP 5, whose functions HIP 6 keeps.
newer_hip=$PWD/build/ci/hip-6.3.3
[[ -d $newer_hip ]] || micromamba create --quiet -y -p "$newer_hip" -c conda-forge hip-runtime-amd=6.3.3
ln -sf libamdhip64.so.6 "$newer_hip/lib/libamdhip64.so.5"
apps=$PWD/build/test/profiler/tool/apps
printf '#!/bin/bash\nLD_LIBRARY_PATH=%q exec %q\n' "$newer_hip/lib" "$apps/traced" >"$newer_hip/traced"
chmod +x "$newer_hip/traced"
LD_TRACE_LOADED_OBJECTS=1 LD_LIBRARY_PATH=$newer_hip/lib "$apps/traced" | grep -F "$newer_hip/lib/libamdhip64"
python3 test/profiler/run/tracing_test.py build/bin/aqlprof "$apps/tool_test_app" "$newer_hip/traced" Hip

for hsa in /usr "$newer_rocr"; do
  for compiler in 'gcc -x c -std=c11' 'g++ -x c++ -std=c++11'; do
    $compiler -fsyntax-only -Wall -Wextra -Werror -Iinclude -Ibuild/include -isystem "$hsa/include" include/*/*.h
  done
done
gcc -fsyntax-only -Werror -Iinclude -Ibuild/include -isystem "$newer_rocr/include" test/library/api/layouts.c
