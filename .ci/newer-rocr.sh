# shellcheck shell=bash
# The same binaries under ROCR 6.3, and the public headers on top of its headers.
source .ci/common.sh

with_newer_rocr run_tests build -L simulator | tee build/ci/newer-rocr.log
for gpu in gfx942 gfx1100 gfx1201; do
  grep -q "end_to_end\.$gpu \.* *Passed" build/ci/newer-rocr.log
done

for hsa in /usr "$newer_rocr"; do
  for compiler in 'gcc -x c -std=c11' 'g++ -x c++ -std=c++11'; do
    $compiler -fsyntax-only -Wall -Wextra -Werror -Iinclude -Ibuild/include -isystem "$hsa/include" include/*/*.h
  done
done
gcc -fsyntax-only -Werror -Iinclude -Ibuild/include -isystem "$newer_rocr/include" test/library/api/layouts.c
