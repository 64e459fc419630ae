#!/usr/bin/env bash
# Usage: install-packages.sh install|print|skip gate|bench|test|ci
# Installs the Debian packages that a set needs and this machine lacks, or only names them.
set -euo pipefail

mode=$1
set_name=$2

# Without these nothing builds.
required=(gcc g++ make cmake pkg-config libglib2.0-dev libjson-c-dev libzstd-dev zlib1g-dev
    libbenchmark-dev)
# Without these the report has fewer arms or no plots, and says so.
optional=(libjemalloc-dev libmimalloc-dev libgoogle-perftools-dev libxxhash-dev gnuplot-nox
    python3-dev)
if [[ $set_name == gate ]]; then
    # A gate of a project's own command has no arms.
    optional=(gnuplot-nox valgrind)
elif [[ $set_name != bench ]]; then
    required+=(libcmocka-dev jq git libxml2-utils)
    optional+=(clang valgrind strace parallel locales hyperfine)
    # Ubuntu ships perf with each kernel instead.
    if grep -qsx 'ID=debian' /etc/os-release; then optional+=(linux-perf); fi
fi
if [[ $set_name == ci ]]; then
    required+=(clang-format clang-tidy shellcheck)
fi

case $mode in
skip) exit 0 ;;
install | print) ;;
*)
    echo "PACKAGES must be install, print or skip, not '$mode'" >&2
    exit 2
    ;;
esac

# Only a system's python3 of 3.12 or later is of use to objbench.
python_lacks_headers() {
    [[ $(command -v python3) == /usr/bin/* &&
        $(python3 -IB "${0%/*}/../harness/python/describe.py" | grep -cxE 'minor=1[2-5]|abi=') == 2 ]]
}

# What shows that a package, or its like from elsewhere, is here.
is_present() {
    case $1 in
    libglib2.0-dev) pkg-config --exists glib-2.0 ;;
    libjson-c-dev) pkg-config --exists json-c ;;
    libzstd-dev) pkg-config --exists libzstd ;;
    zlib1g-dev) pkg-config --exists zlib ;;
    libbenchmark-dev) pkg-config --exists benchmark ;;
    libcmocka-dev) pkg-config --exists cmocka ;;
    libjemalloc-dev) pkg-config --exists jemalloc ;;
    libmimalloc-dev) cc -E - <<<'#include <mimalloc.h>' ;;
    libgoogle-perftools-dev) pkg-config --exists libtcmalloc_minimal ;;
    libxxhash-dev) pkg-config --exists libxxhash ;;
    python3-dev) ! python_lacks_headers ;;
    gnuplot-nox) command -v gnuplot ;;
    libxml2-utils) command -v xmllint ;;
    linux-perf) command -v perf ;;
    locales) test -f /usr/share/i18n/locales/de_DE ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

missing_among() {
    for package; do is_present "$package" || echo "$package"; done
}

mapfile -t missing < <(missing_among "${required[@]}" "${optional[@]}")
((${#missing[@]})) || exit 0

if [[ $mode == install ]] && command -v apt-get >/dev/null; then
    echo "Installing missing packages: ${missing[*]}" >&2
    apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # One unreachable source fails an update that is good enough for the rest.
    "${apt[@]}" update >&2 || true
    apt+=(install -y --no-install-recommends)
    "${apt[@]}" "${missing[@]}" >&2 && exit 0
    # One package that is unknown or in conflict makes apt install none.
    failed=()
    for package in "${missing[@]}"; do
        "${apt[@]}" "$package" >&2 || failed+=("$package")
    done
    missing=("${failed[@]}")
    ((${#missing[@]})) || exit 0
    echo "These could not be installed: ${missing[*]}" >&2
fi

echo "Missing packages, by their Debian names. On Debian or Ubuntu:"
echo "  sudo apt-get install ${missing[*]}"
[[ -z $(missing_among "${required[@]}") ]] || exit 1
echo "Going on without them." >&2
