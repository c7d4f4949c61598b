# shellcheck shell=bash
# What the scripts share. Sourcing it enters the project's folder.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# install_packages PURPOSE...: installs what packages.txt lists for these purposes.
install_packages() {
  local purpose package needed=() missing=() as_root=()
  for purpose in "$@"; do
    for package in $(awk -F: -v purpose="$purpose" '$1 == purpose { print $2 }' scripts/packages.txt | xargs); do
      needed+=("$package")
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
  done
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. ordq needs the equivalents of: ${needed[*]}" >&2
    return 0
  fi
  if ((EUID != 0)); then
    if ! sudo true 2>/dev/null; then
      echo "error: packages are missing, and this user cannot install them" >&2
      echo "help: ask an administrator for: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# At most one compiler for each CPU, and for each 2 GB of free memory, unless CMake's own variable
# gives the number.
compilers() {
  [[ -z ${CMAKE_BUILD_PARALLEL_LEVEL:-} ]] || { echo "$CMAKE_BUILD_PARALLEL_LEVEL" && return; }
  awk -v cpus="$(nproc)" '/MemAvailable/ { n = int($2 / 2e6); print n < 1 ? 1 : n < cpus ? n : cpus }' /proc/meminfo
}

# build TARGET...: builds in build/. ORDQ_WERROR and ORDQ_MODULE set -Werror and the Python module;
# without them, an earlier build keeps its own, and is not compiled again. With ORDQ_BUILT set it
# does nothing, so that several scripts can run at once.
build() {
  [[ -z ${ORDQ_BUILT:-} ]] || return 0
  local options=(${ORDQ_WERROR:+"-DORDQ_WERROR=$ORDQ_WERROR"} ${ORDQ_MODULE:+"-DORDQ_PYTHON=$ORDQ_MODULE"})
  if [[ ! -f build/CMakeCache.txt ]] && command -v ninja >/dev/null; then options+=(-G Ninja); fi
  if ((${#options[@]} > 0)) || [[ ! -d build/tests ]]; then
    cmake -S . -B build "${options[@]}" --log-level=WARNING -DORDQ_TESTS=ON \
      -DPython_EXECUTABLE=/usr/bin/python3 --no-warn-unused-cli >&2
  fi
  cmake --build build --parallel "$(compilers)" --target "$@" >&2
}

# build_sanitized FOLDER SANITIZERS TARGET...: builds with Clang, and with all assertions.
build_sanitized() {
  CC=clang-19 CXX=clang++-19 cmake -S . -B "$1" -G Ninja --log-level=WARNING -DORDQ_TESTS=ON -DORDQ_SANITIZE="$2" >&2
  cmake --build "$1" --parallel "$(compilers)" --target "${@:3}" >&2
}

# python_environment NAME REQUIREMENTS: makes build/NAME, with these packages from PyPI.
python_environment() {
  [[ -x build/$1/bin/pip ]] || /usr/bin/python3 -m venv "build/$1"
  "build/$1/bin/pip" install --quiet --no-compile --requirement "$2" >&2
}

# block PAGE HEADING LANGUAGE: the first block of that language below the heading.
block() {
  sed -n "/^## $2/,\$p" "$1" | sed -n "/^\`\`\`$3/,/^\`\`\`\$/{/^\`\`\`\$/q;/^\`\`\`/!p}"
}

# expect WHAT COMMAND...: ends the script if the command fails.
expect() {
  if "${@:2}"; then echo "ok: $1"; else echo "FAILED: $1" >&2 && exit 1; fi
}
