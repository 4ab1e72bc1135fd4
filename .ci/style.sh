# shellcheck shell=bash
# The checks that need no build.
git ls-files -z '*.c' '*.cpp' '*.h' '*.hip' | xargs -0 clang-format-14 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
git ls-files -z '*.py' | xargs -0 flake8
git ls-files -z '*.py' ':!test/' | xargs -0 mypy
