# shellcheck shell=bash
# The manual, with warnings and misspellings as errors.
./build.sh docs
