#!/usr/bin/env bash
# Usage: command.sh C_COMPILER
# objbench gate OLD NEW -- COMMAND, on changes too large for noise to hide.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
# shellcheck source=tests/gate/word_count.sh
source "$SOURCE_DIR/tests/gate/word_count.sh"
export CC=$1 TMPDIR=$PWD/tmp XDG_CACHE_HOME=$PWD/cache
command -v valgrind >/dev/null || skip "no valgrind"
mkdir tmp
git init -q "my project"
# gate STATUS ARGUMENT...: from the project's folder, with the output beside it.
gate() { expect_status "$1" env -C "my project" objbench gate "${@:2}"; }
untimed=(--threshold time=off --threshold instructions=off)
lenient=(--threshold time=10000 --threshold rss=off --threshold instructions=off --rounds 3 --budget 0)

cp "$word_count_source" "my project"
echo words >"my project/.gitignore"
echo "* export-ignore" >"my project/.gitattributes"
commit() {
    echo "$2" >"my project/flags"
    git -C "my project" add .
    git -C "my project" -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false \
        commit -qm "$1"
    git -C "my project" branch "$1"
}
commit good -DWORK=10
commit broken -DWORK=
commit bad "-DWORK=100 -DBALLAST_MIB=32"
echo "-DWORK=10 -DUNCOMMITTED" >"my project/flags"
build=(--build "$CC -O1 @flags -o words word_count.c")
snapshot() { find "my project" -printf '%p %T@ %s\n' | sort; }
snapshot >before

# The work is in a child of the command.
gate 1 good bad "${build[@]}" --threshold instructions=1 --threshold wall_time=off --out ../worse -- sh -c './words 1; sleep 0.03'
expect_verdict worse command instructions regressed
expect_verdict worse command time regressed
expect_verdict worse command peak_pss regressed
expect_json worse/verdicts.json '.rows[] | select(.metric == "time") | has("control_change")'
expect_text stdout "Your uncommitted edits are not in NEW"
expect_status 1 objbench compare worse/old.json worse/new.json
expect_json worse/old.json ".context.objbench_version == \"$(objbench --version | cut -d' ' -f2)\""

# A folder has its edits, and with no --out the report goes outside the working tree.
gate 0 bad . "${build[@]}" "${untimed[@]}" -- sh -c './words 8 >/dev/null'
expect_text stdout "1 improved"
expect_text stdout "Report: $XDG_CACHE_HOME/"

gate 3 good broken "${build[@]}" -- ./words
expect_text stderr "cannot build NEW"
expect_text stderr "word_count.c"
gate 3 good bad -- sh -c 'echo on stdout; echo no such luck >&2; ! grep -q 100 flags'
expect_text stderr "no such luck"
expect_text stdout "NEW failed"
gate 3 good bad -- ./words
expect_text stderr "--build"

# Each timed round has new copies of a side's code, and what a link leads to is left alone.
mkdir -p renewed/lib
cp "$(type -P true)" outside
cp outside renewed/lib/libwords.so.1
chmod 640 renewed/lib/libwords.so.1
ln -s "$PWD/outside" renewed/link
cat >renewed/tool <<END
#!/bin/sh
sleep 0.02
cmp link lib/libwords.so.1 && stat -L -c "\$OBJBENCH_SIDE %n %a %Y|%z" tool link lib/* >>"$PWD/seen"
END
chmod 750 renewed/tool
gate 4 ../renewed ../renewed "${lenient[@]}" -- ./tool
for side in old new ctl; do
    for file in "tool 750" "lib/libwords.so.1 640"; do
        (($(grep "^$side $file " seen | sort -u | wc -l) >= 3)) || fail "$side kept its $file"
    done
    (($(grep "^$side link " seen | sort -u | wc -l) == 1)) || fail "$side wrote through a link"
done
(($(cut -d'|' -f1 seen | sort -u | wc -l) == 9)) || fail "a mode or a time changed"

# Sides or a command that cannot be what was meant.
gate 2 bad HEAD -- true
gate 2 good nowhere -- true
gate 2 good bad --build "make && make test" -- true
gate 2 good bad --threshold time:typo=5 -- true
gate 2 good bad --scale 1 -- true
gate 2 good bad --build make
gate 2 good bad true
gate 4 good good "${lenient[@]}" -- cat flags
expect_text stdout "the same commit"
expect_no_text stdout Passed
gate 4 good bad -- true
expect_text stdout "used no file of OLD"

snapshot >after
cmp before after || fail "the repository was touched: $(diff before after)"

# An absolute link into the project leads into each side's copy.
git init -q linked
mkdir linked/data linked/tools
touch linked/data/input
ln -s "$PWD/linked/data" linked/tools/data
git -C linked add .
git -C linked -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm one
expect_status 4 env -C linked objbench gate HEAD . "${lenient[@]}" -- cp data/input tools/data/output
expect_equal "$(ls linked/data)" input
# A subfolder with no edits is the commit too.
expect_status 4 env -C linked/data objbench gate HEAD . "${lenient[@]}" -- cat input
expect_text stdout "the same commit"
expect_no_text stdout Passed

# A credential in the command or in a build is in no file and no message.
# shellcheck disable=SC2016
gate 3 good bad --build 'sh -c "echo $1; false" sh --token=hunter2hunter2' -- ./words
expect_text stderr "cannot build OLD"
expect_no_text stderr hunter2
gate 3 good bad --out ../secret -- env API_KEY=hunter2hunter2 sh -c 'cat flags; printenv API_KEY; false'
! grep -r hunter2 secret stdout stderr || fail "a credential was kept"

# Folders that are built already. Copies of this command cannot run at once.
mkdir old new
# shellcheck disable=SC2016
printf '#!/bin/sh\nmkdir "$1" && sleep 0.05 && rmdir "$1"\n' | tee old/alone >new/alone
echo "# changed" >>new/alone
chmod +x old/alone new/alone
expect_status 0 objbench gate old new "${lenient[@]}" --timing plain --out alone \
    -- ./alone "$PWD/lock"
expect_json alone/verdicts.json '.rows[0].samples >= 3'
expect_status 3 objbench gate old new --timeout 0.2 --out slow -- sh -c 'test -x alone && sleep 60'

expect_equal "$(ls "$TMPDIR")" ""
