#!/usr/bin/env bash
# Usage: own_code.sh C_COMPILER
# Each side of a gate runs its own code, or there is no verdict. NEW holds far more memory than OLD,
# which shows at once and on a busy machine.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
need_python
cc=$1 top=$(pwd -P)
gate() {
    expect_status "$1" objbench gate "$2" "$3" --out "$top/report" --threshold time=off \
        --threshold instructions=off --threshold rss=100 --budget 0 "${@:4}"
}
commit() {
    git add .
    git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm "$1"
    git branch "$1"
}
no_verdict() {
    expect_text stdout "Not judged"
    expect_text stdout "$1"
}

git init -q "$top/my shop"
cd "$top/my shop"
printf '%s\n' __pycache__ _version.py .venv stdout stderr >.gitignore
"$PYTHON" -m venv --without-pip --system-site-packages .venv
packages=$(echo "$PWD"/.venv/lib/python3.*/site-packages)
mkdir -p src/shop
touch src/shop/_version.py
echo 'from . import _version, stock' >src/shop/__init__.py
echo 'goods = b"x" * 1' >src/shop/stock.py
echo 'unused = 1' >src/shop/unused.py
echo 'import shop, sys, time; assert not sys.flags.hash_randomization; time.sleep(0.03)' >bench.py
commit good
echo 'unused = 2' >src/shop/unused.py
commit harmless
echo 'goods = b"x" * 60_000_000' >src/shop/stock.py
commit bad
python=$PWD/.venv/bin/python

# An editable install by a path, with the environment in the project and in no commit.
echo "$PWD/src" >"$packages/shop.pth"
gate 1 good bad -- .venv/bin/python bench.py
gate 3 good bad -- sh -c '.venv/bin/python bench.py'
expect_text stdout "Its copy has no .venv"
gate 0 good harmless --threshold rss=10000 -- "$python" bench.py
gate 4 good bad -- "$python" -I -c 'import shop'
no_verdict "$PWD/src/shop/stock.py"

# One by a finder, under a wrapper that replaces the environment. The user's sitecustomize still runs.
echo 'import finder' >"$packages/shop.pth"
cat >"$packages/finder.py" <<END
import sys
from importlib.machinery import PathFinder
class Finder:
    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, ["$PWD/src"]) if name == "shop" else None
sys.meta_path.insert(0, Finder)
END
echo 'import sys; sys.customized = True' >"$packages/sitecustomize.py"
gate 1 good . -- env -i PYTHONPATH=elsewhere "$python" -c 'import sys, bench; sys.customized'
rm "$packages/shop.pth"

PYTHONPATH=$PWD/src gate 1 good bad -- "$python" "$PWD/bench.py"

# The package moves, so no file is on both sides. A benchmark that only NEW has may be shared.
mv src lib
commit moved
PYTHONPATH=$PWD/lib gate 4 bad moved -- "$python" bench.py
no_verdict "only the other side has"
git checkout -q bad
mv lib/shop/_version.py src/shop
cp bench.py added.py
PYTHONPATH=src gate 1 good . -- "$python" "$PWD/added.py"

cp -r src/shop "$packages"
touch src/shop/plugin.py
gate 4 bad . -- "$python" bench.py
no_verdict "pip install ."
gate 4 good bad -- "$python" bench.py
no_verdict "pip install ."
rm -r "$packages/shop"

# A pin that moves needs an install, if the command runs that package.
mkdir "$packages/fast_json-1.0.dist-info"
printf 'fastjson.py,,\r\n' >"$packages/fast_json-1.0.dist-info/RECORD"
touch "$packages/fastjson.py"
# pinned STATUS FILE TEXT_WITH_V MODULES
pinned() {
    for side in old:1.0 new:2.0; do
        rm -rf "${top:?}/pins/${side%:*}" && mkdir -p "$top/pins/${side%:*}"
        printf %b "${3//V/${side#*:}}" >"$top/pins/${side%:*}/$2"
        echo "import $4, time; time.sleep(0.03)" >"$top/pins/${side%:*}/job.py"
    done
    gate "$1" "$top/pins/old" "$top/pins/new" -- "$python" job.py
}
pinned 4 requirements.txt '\xef\xbb\xbfFast.JSON[all] == V\r\n\r\n# fast-json==0.9\r\n' fastjson
no_verdict 'to release 2, but both sides ran release 1 '
pinned 4 uv.lock '{ url = "https://example.org/fast_json-V-py3-none-any.whl" }' fastjson
pinned 4 environment.yml 'dependencies:\n  - fast-json=V=py_0' fastjson
pinned 4 pyproject.toml 'fast-json = "V"' fastjson
pinned 4 pdm.lock 'file = "fast-json-V.tar.gz"' fastjson
pinned 4 Pipfile.lock '{"default": {"fast-json": {\n"hashes": [],\n"version": "==V"}}}' fastjson
pinned 0 requirements.txt 'fast-json==V' json
pinned 0 requirements.txt 'fast-json==1.0; python_version>"3.9"\nfast-json==0.V; python_version<="3.9"' fastjson
pinned 0 pyproject.toml 'dependencies = ["fast-json>=V", "not-fast-json==V"]' fastjson

# pip itself, into one environment.
mkdir "$top/flat"
cd "$top/flat"
"$BUILD_DIR/pythons/tools/bin/python3" -m venv --without-pip --system-site-packages env
for side in old:1 new:60_000_000; do
    mkdir -p "${side%:*}/src"
    printf '[project]\nname = "shop"\nversion = "1"\n' >"${side%:*}/pyproject.toml"
    echo "import time; goods = b'x' * ${side#*:}; time.sleep(0.03)" >"${side%:*}/src/shop.py"
done
gate 1 old new --build "$PWD/env/bin/python -m pip install --no-index --no-build-isolation ." \
    -- "$PWD/env/bin/python" -c 'import shop'

# A compiled project, with a build of its own in the working tree.
git init -q "$top/tool"
cd "$top/tool"
printf '%s\n' out stdout stderr >.gitignore
cat >hold.c <<'END'
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
char *volatile held;
void hold(void) { memset(held = malloc(1 << 10), 1, 1 << 10); usleep(30000); }
END
echo 'void hold(void); int main(void) { hold(); }' >tool.c
cat >build <<END
mkdir -p out && "$cc" -shared -fPIC -o out/libhold.so hold.c && "$cc" -o out/tool tool.c -Lout -lhold "\$@"
END
commit good
sed -i 's/1 << 10/1 << 26/g' hold.c
commit bad
sh build "-Wl,-rpath,$PWD/out"

LD_LIBRARY_PATH=$PWD/out PATH=$PWD/out:$PATH gate 1 good bad --build 'sh build' -- sh -c tool
gate 4 good bad --build "sh build -Wl,-rpath,$PWD/out" -- "$PWD/out/tool"
no_verdict "$PWD/out/libhold.so"
PATH=$PWD/out:$PATH gate 4 good bad -- tool
no_verdict "$PWD/out/"
gate 4 good bad --build "$cc -o $top/shared tool.c hold.c" -- "$top/shared" tool.c
no_verdict "the build of NEW wrote last"
mkdir "$top/installed"
"$cc" -o "$top/installed/tool" tool.c hold.c
PATH=$top/installed:$PATH gate 4 good bad --build 'sh build' -- tool tool.c
no_verdict "$top/installed/tool"
