#!/usr/bin/env bash
# requirements.sh [--install] JOB...
# Names the Debian packages that the jobs need and this machine lacks. It installs them, or else fails.
set -euo pipefail

install=false
if [[ $1 == --install ]]; then install=true && shift; fi
IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}${ROCM_PATH:-/opt/rocm}:/usr/local:/usr"

any_present() {
  for sign; do
    if command -v "$sign" >/dev/null; then return; fi
    for prefix in "${prefixes[@]}"; do
      # As in cmake/Hsa.cmake, a folder inside a prefix stands for the prefix.
      if [[ $prefix =~ ^(.*)/(lib|lib64|include|include/hsa)/*$ ]]; then prefix=${BASH_REMATCH[1]}; fi
      if [[ -x $prefix/bin/$sign ]] || compgen -G "$prefix/$sign" >/dev/null; then return; fi
    done
  done
  false
}

missing=()
while read -ra row; do
  if [[ " $* " == *" ${row[0]} "* ]] && ! any_present "${row[@]:2}"; then missing+=("${row[1]}"); fi
done <"$(dirname "$0")/requirements.tsv"
if ((${#missing[@]} == 0)); then exit; fi

echo "These Debian packages are missing: ${missing[*]}" >&2
if ! command -v apt-get >/dev/null; then
  echo "Install your distribution's packages of the same software." >&2
  exit 1
fi
if ! $install; then
  echo "Install them with apt-get, or let './build.sh demo' do it." >&2
  exit 1
fi

as_root=()
if ((EUID != 0)); then as_root=(sudo); fi
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
echo "Installing them." >&2
"${apt[@]}" update
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
