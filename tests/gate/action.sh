#!/usr/bin/env bash
# Usage: action.sh CMAKE
# The GitHub action's scripts, on a shallow clone of a merge, as actions/checkout leaves one.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
unset GITHUB_STEP_SUMMARY
action=$SOURCE_DIR/.github/actions/gate
export HOME=$PWD RUNNER_TEMP=$PWD/runner GITHUB_OUTPUT=$PWD/outputs GITHUB_PATH=$PWD/path
mkdir runner tools
git config --global user.name test
git config --global user.email test@example.org
git config --global protocol.file.allow always

# build.sh configures for real. Compiling would repeat this build, so that stands in for it once the
# target is known to exist. Nothing is installed.
cat >tools/cmake <<END
#!/usr/bin/env bash
set -e
[[ \$1 == --build ]] || exec '$1' "\$@"
'$1' --build "\$2" --target help | grep -x "\.\.\. \${*: -1}"
mkdir -p "\$2/bin" && ln -s '$BUILD_DIR/bin/objbench' "\$2/bin/"
END
for tool in apt-get sudo; do ln -s "$(type -P false)" tools/$tool; done
chmod +x tools/cmake
PATH=$PWD/tools:$PATH CC=no-such-compiler expect_status 0 "$action/build.sh"
PATH=$(cat path):${PATH#"$BUILD_DIR/bin:"}
expect_equal "$(command -v objbench)" "$RUNNER_TEMP/objbench-build/bin/objbench"

# commit REPOSITORY FILE TEXT
commit() {
    echo "$3" >"$1/$2"
    git -C "$1" add .
    git -C "$1" commit -qm "$3"
}
for repository in project library dropped; do git init -q -b main $repository; done
commit library version library-1
commit dropped version dropped-1
git -C project submodule -q add ../library "the library"
git -C project submodule -q add ../dropped dropped
commit project base base-1
commit project change none
lagging=$(git -C project rev-parse HEAD)
git -C project checkout -qb pull
commit library version library-2
git -C "project/the library" pull -q
git -C project rm -q dropped
commit project change proposed
git -C project checkout -q main
git -C project submodule -q update
commit project base base-2
git -C project checkout -q --detach
git -C project merge -q --no-edit pull
git -C project update-ref refs/pull/1/merge HEAD

check_out() {
    rm -rf checkout
    git init -q checkout
    git -C checkout remote add origin "file://$PWD/project"
    git -C checkout fetch -q --depth=1 origin "$1"
    git -C checkout checkout -q FETCH_HEAD
    git -C checkout submodule -q update --init --depth=1
}

# Each side's build notes what it was given.
cat >note <<END
#!/bin/sh
echo \$(cat base change */version) >>'$PWD/sides'
END
chmod +x note
export GITHUB_EVENT_NAME=pull_request GITHUB_JOB=gate GATE_PULL_BASE=$lagging GATE_OLD='' GATE_NEW=HEAD \
    GATE_BUILD=$PWD/note GATE_COMMAND="sh -c 'cat base >/dev/null; sleep 0.1'" GATE_ARTIFACT='objbench-gate-*' \
    GATE_OPTIONS="--threshold time=off --threshold instructions=off --threshold 'rss:*=10000'"
GATE_PULL_HEAD=$(git -C project rev-parse pull)
export GATE_PULL_HEAD
# gate REF OLD NEW: what the sides must hold, from a new checkout of REF.
gate() {
    check_out "$1"
    : >sides
    expect_status 0 env -C checkout "$action/gate.sh"
    expect_equal "$(uniq sides | head -2)" "$2"$'\n'"$3"
    expect_equal "$(git -C checkout status --porcelain)" ""
    [[ ! -e checkout/dropped ]] || fail "the checkout was left with a folder of ours"
}
merge=refs/pull/1/merge
parent="base-2 none dropped-1 library-1" merged="base-2 proposed library-2"

# As in a container, the checkout belongs to another user.
GIT_TEST_ASSUME_DIFFERENT_OWNER=1 expect_status 128 git -C project status
check_out $merge
GIT_TEST_ASSUME_DIFFERENT_OWNER=1 expect_status 0 env -C checkout "$action/gate.sh"
expect_equal "$(uniq sides | head -2)" "$parent"$'\n'"$merged"
expect_json "$(sed -n 's/^report=//p' outputs)/verdicts.json" ".old == \"$(git -C project rev-parse main)\""

GATE_OLD=origin/main gate $merge "$parent" "$merged"
GATE_OLD=HEAD^ gate $merge "$parent" "$merged"
GATE_OLD=origin/main~2 gate $merge "base-1 dropped-1 library-1" "$merged"
gate pull "base-1 none dropped-1 library-1" "base-1 proposed library-2"
GITHUB_EVENT_NAME=push GATE_BEFORE=$lagging gate $merge "base-1 none dropped-1 library-1" "$merged"
expect_equal "$(grep '^artifact=objbench-gate-gate-' outputs | sort -u | wc -l)" 6

# Inputs are words, never shell code.
# shellcheck disable=SC2016
GATE_BUILD=$'touch "a b"\n\ntouch \'$(c)\'\n' GATE_COMMAND="sh -c 'cat \"\$@\" && sleep 0.1' - 'a b' \$(c)" \
    expect_status 0 env -C checkout "$action/gate.sh"

GATE_OLD=nowhere refused "'nowhere' is no folder" env -C checkout "$action/gate.sh"
GITHUB_EVENT_NAME=push GATE_BEFORE=0000 refused "no earlier commit" env -C checkout "$action/gate.sh"
check_out main
GITHUB_EVENT_NAME=pull_request_target refused "neither the pull request" env -C checkout "$action/gate.sh"
rm -rf checkout/.git
refused "install git before" env -C checkout "$action/gate.sh"
