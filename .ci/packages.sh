# shellcheck shell=bash
# Installs us in three ways, and runs the main job from each, away from the checkout.
source .ci/common.sh

rm -rf build/packages
./build.sh package
checkout=$PWD
packages=$PWD/build/packages
expect_line '^/usr/lib/libhsa-amd-aqlprofile64.so$' rpm -qpl "$packages"/aqlprof-[0-9]*.rpm
expect_line '^The aqlprof authors$' rpm -qp --queryformat '%{VENDOR}\n' "$packages"/aqlprof-[0-9]*.rpm

away=$(mktemp -d)
trap 'rm -rf "$away"; dpkg --purge aqlprof-dev aqlprof' EXIT
cp -r test/packaging "$away/project"
DESTDIR=$away/stage cmake --install build --prefix /first >/dev/null
cd "$away" || exit

# main_job PREFIX: builds the installed examples with the installed CMake package and pkg-config files.
main_job() {
  rm -rf build
  cmake -S project -B build --log-level=NOTICE -DCMAKE_PREFIX_PATH="$1" -DEXAMPLES="$1/share/doc/aqlprof/examples"
  cmake --build build
  expect_line '^Counted 4000 waves of 4000' "$1/bin/aqlprof" sim --gpu gfx90a -- build/counters
  expect_line '^spin +3 .* 2,?333$' "$1/bin/aqlprof" run --sim gfx90a --pmc SQ_WAVES -d build/results -- build/plain
  expect_line '^saxpy +1 .* 4,?096$' "$1/bin/aqlprof" run --sim gfx90a --execute --pmc SQ_WAVES -d build/executed -- build/saxpy
  expect_line '^1\.[0-9]+\.[0-9]+ gfx' build/by_pkg_config
  test -f "$1/share/man/man1/aqlprof.1"
}

mv stage/first 'moved tree'
main_job "$away/moved tree"

for package in "$packages"/*.deb; do dpkg-deb --extract "$package" unpacked; done
main_job "$away/unpacked/usr"

apt-get install -q --yes --no-install-recommends "$packages"/*.deb
main_job /usr
# With the package installed, ROCR finds the library with no help.
expect_line '^Counted 4000 waves of 4000' /usr/bin/aqlprof sim --gpu gfx90a -- env -u LD_LIBRARY_PATH build/counters

# The Python package brings its own command and libraries.
python3 -m venv venv
venv/bin/pip install -q "git+file://$checkout" --config-settings build-dir="$checkout/build"
venv/bin/aqlprof run --sim gfx90a --pmc SQ_WAVES -d by-pip -- build/plain
expect_line '^7000$' venv/bin/python -c 'import aqlprof; print(sum(row["SQ_WAVES"] for row in aqlprof.load("by-pip")))'
