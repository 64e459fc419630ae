#!/usr/bin/env bash
# An interpreter is measured however it is laid out, and results tell two builds apart.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=../support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
compiler=$1
need_release 3.14.7
home=$(realpath "${python%/bin/*}")
headers=$home/include/python3.14

# launcher OUTPUT FLAGS...
launcher() {
    "$compiler" -fno-pic -no-pie -I"$headers" -DHOME="\"$home\"" -o "$1" \
        "$SOURCE_DIR/tests/python/launcher.c" "$home/lib/libpython3.14.so" "${@:2}"
}

"$python" -m venv --without-pip "my env"
launcher python-fixed -Wl,-rpath,"$home/lib"
printf '#!/bin/sh\nexec "%s" "$@"\n' "$python" >shim
chmod +x shim

# A build outside its sources: no install, no path to its libpython, and pyconfig.h apart.
mkdir -p tree/Modules source
cp -r "$headers" source/Include
mv source/Include/pyconfig.h tree
ln -s "$home/lib/libpython3.14.so.1.0" tree
touch tree/Modules/Setup.local tree/Makefile
echo build >tree/pybuilddir.txt
"$python" -c 'import sysconfig
print("build_time_vars =", sysconfig.get_config_vars() | {"srcdir": "../source"})' \
    >tree/tree_settings.py
launcher tree/python -DTREE="\"$PWD/tree\""

expect_status 0 objbench run --python "venv=my env/bin/python" --python fixed=./python-fixed \
    --python shim=./shim --python tree=tree/python --arms glibc,venv,fixed,fixed-malloc,shim,tree \
    --workloads create/tuple/21 --quick --measure time --out out
expect_json out/results.json '[.rows[].checksum] | length == 6 and (unique | length) == 1'

fact() {
    jq -r --arg arm "$1" ".arms[] | select(.name == \$arm) | .$2" out/results.json
}
expect_equal "$(fact venv python)" "$PWD/my env/bin/python"
expect_equal "$(fact shim python)" "$python"
expect_equal "$(fact tree version)" 3.14.7
[[ $(fact venv build) == *static* ]] || fail "venv: $(fact venv build)"
[[ $(fact fixed build) == *shared* ]] || fail "fixed: $(fact fixed build)"
[[ $(fact tree build) == *"shared, uninstalled"* ]] || fail "tree: $(fact tree build)"
expect_text out/report.md "$PWD/tree/python"

# A patch to a header may move any field, so it gets a module of its own.
module() {
    XDG_CACHE_HOME=$PWD/cache "$BUILD_DIR/libexec/objbench-find-module" "$1" objbench_arenas
}
expect_equal "$(module tree/python)" "$(module "$python")"
echo "/* patched */" >>source/Include/internal/pycore_runtime.h
[[ $(module tree/python) != "$(module "$python")" ]] || fail "the patched tree shares a module"

# Without headers, the installed runner serves its own minor release, but a plug-in cannot be made.
rm -r source/Include
expect_status 2 module tree/python
expect_text stderr "libpython3.14-dev"
OBJBENCH_PYTHON=tree/python expect_status 0 objbench run --arms cpython --workloads hash/float \
    --quick --measure count --out bare
