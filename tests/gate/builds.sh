#!/usr/bin/env bash
# objbench gate OLD NEW, on build folders and git refs. Noisy metrics are off or out of reach.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
tuple=create/tuple/3
exact=(--threshold time=off --threshold instructions=off --threshold rss=off)
mkdir tmp
export TMPDIR=$PWD/tmp

# variant FOLDER RUNNER COMMAND: a build in which that runner is the shell command, given $real.
variant() {
    mkdir -p "$1/libexec/objbench"
    ln -sfn "$BUILD_DIR/share" "$1/share"
    for part in "$BUILD_DIR"/libexec/objbench/*; do
        [[ -e $1/libexec/objbench/${part##*/} ]] || ln -s "$part" "$1/libexec/objbench/"
    done
    rm "$1/libexec/objbench/$2"
    printf '#!/usr/bin/env bash\nreal=%q\n%s\n' "$BUILD_DIR/libexec/objbench/$2" "$3" \
        >"$1/libexec/objbench/$2"
    chmod +x "$1/libexec/objbench/$2"
}

# shellcheck disable=SC2016
variant "no freelists" objbench-count 'exec "$real" --set freelists=off "$@"'
expect_status 1 objbench gate "$BUILD_DIR" "no freelists" --workloads $tuple "${exact[@]}" --out worse
expect_verdict worse $tuple allocator_calls regressed
expect_verdict worse $tuple checksum unchanged
expect_status 0 objbench gate "no freelists" "$BUILD_DIR" --workloads $tuple "${exact[@]}" --out better
expect_verdict better $tuple allocator_calls improved

# A workload that has gone, or that crashes, never passes. One that is new does.
for runner in glibc pymalloc; do
    variant fewer objbench-run-$runner "\"\$real\" \"\$@\" | sed 's|\"$tuple\"|\"other/name\"|'"
done
both=create/tuple/1,$tuple
expect_status 3 objbench gate "$BUILD_DIR" fewer --workloads $both "${exact[@]}" --out gone
expect_verdict gone $tuple "" failed
expect_status 0 objbench gate fewer "$BUILD_DIR" --workloads $both "${exact[@]}" --out added
expect_verdict added $tuple "" added
expect_status 3 objbench gate "$BUILD_DIR" "$BUILD_DIR" --workloads check/crash --out crash
expect_verdict crash check/crash "" failed

# Time is measured in turns with a control. Without valgrind, instructions are missing.
mkdir only
ln -s "$(command -v objbench)" only/
without_valgrind=(env PATH="$PWD/only" objbench gate "$BUILD_DIR" "$BUILD_DIR" --workloads "$tuple"
    --threshold time=10000 --rounds 4 --budget 0)
expect_status 4 "${without_valgrind[@]}" --out timed
expect_verdict timed $tuple instructions missing
expect_text stdout "valgrind is not installed"
expect_json timed/verdicts.json '.rows[] | select(.metric == "instructions") | has("new") | not'
expect_json timed/verdicts.json \
    '.rows[] | select(.metric == "time") | .samples == 4 and has("control_change")'
expect_status 0 objbench compare timed/old.json timed/control.json --threshold time=10000
expect_status 4 "${without_valgrind[@]}" --strict --out strict
expect_status 0 objbench report timed
expect_text stdout "the same files"
expect_no_text stdout Passed
expect_json timed/new.json '.context.timing == "turns"'
for mistake in "--threshold time:create/tupel/3=5" "--workloads $tuple,create/tupel/*"; do
    # shellcheck disable=SC2086
    expect_status 2 objbench gate "$BUILD_DIR" fewer $mistake
done

# A script on a stock arm meets nothing of either build.
need_python
echo 'print(1)' >one.py
expect_status 4 objbench gate "$BUILD_DIR" "no freelists" --program one.py "${exact[@]}" --out stock
expect_text stdout "one stock CPython"
expect_status 0 objbench gate "$BUILD_DIR" "no freelists" --program one.py "${exact[@]}" \
    --arms pymalloc-tuned --out tuned

# A build whose runners speak another protocol is refused.
# shellcheck disable=SC2016
variant released objbench-count 'exec "$real" "$@"'
sed -i 's/^protocol *=.*/protocol=1/' released/libexec/objbench/build.ini
refused "another version of objbench" objbench gate released "$BUILD_DIR" --out unused

# Git refs, in a project whose build only links to one of the builds above.
git init -q repository
cd repository
commit() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(objbench NONE)' \
        'add_custom_target(runners)' "$2" >CMakeLists.txt
    git add CMakeLists.txt
    git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm "$1"
    git branch "$1"
}
links_to() {
    for part in libexec share; do
        echo "file(CREATE_LINK [[$1/$part]] \${PROJECT_BINARY_DIR}/$part SYMBOLIC)"
    done
}
commit good "$(links_to "$BUILD_DIR")"
commit bad "$(links_to "$scratch/no freelists")"
commit broken 'message(FATAL_ERROR "no such luck")'
git show good:CMakeLists.txt >CMakeLists.txt
mkdir inner
cd inner
expect_status 1 objbench gate good HEAD~1 --workloads $tuple "${exact[@]}" --out "$scratch/refs"
expect_json "$scratch/refs/new.json" ".context.commit == \"$(git rev-parse bad)\""
expect_status 4 objbench gate good .. --workloads $tuple "${exact[@]}" --out "$scratch/tree"
expect_status 3 objbench gate good broken --out "$scratch/broken"
expect_text stderr "no such luck"
expect_status 2 objbench gate good broken --keys absent.keys
expect_status 2 objbench gate good nowhere
expect_status 2 objbench gate broken HEAD
expect_text stderr "the same commit"
expect_text stderr "uncommitted edits"
expect_text stderr "objbench gate HEAD ."
expect_status 2 objbench gate good
cd ..
rm -r inner
expect_equal "$(git status --porcelain)" " M CMakeLists.txt"
expect_equal "$(ls "$TMPDIR")" ""
