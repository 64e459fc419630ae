# shellcheck shell=bash
# Finds the sides of the gate, and fetches what the checkout lacks of them: unless it is told
# otherwise, it has one commit of the project and of each submodule, and no branches.

refuse() {
    echo "::error::$*" >&2
    exit 2
}

commit_of() {
    git rev-parse -q --verify --end-of-options "$1^{commit}"
}

# fetch DEPTH REMOTE WHAT...: a clone that is whole stays so.
fetch() {
    local depth=()
    [[ $(git rev-parse --is-shallow-repository) == false ]] || depth=("--depth=$1")
    git fetch -q --no-tags --no-recurse-submodules "${depth[@]}" --end-of-options "${@:2}"
}

# The last is git's own number for all of them.
depths=(2 64 2147483647)

# side REF_OR_FOLDER: prints the folder or the commit.
side() {
    if [[ -d $1 ]]; then
        echo "$1"
        return
    fi
    commit_of "$1" && return
    local name=${1%%[~^]*} tip depth
    tip=$(commit_of "$name") || tip=${name#origin/}
    for depth in "${depths[@]}"; do
        fetch "$depth" origin "$tip" || break
        commit_of "FETCH_HEAD${1#"$name"}" && return
    done
    refuse "'$1' is no folder, and no commit here or in origin."
}

branching_point() {
    local depth
    for depth in "${depths[@]}"; do
        fetch "$depth" origin "$1" "$2" || break
        git merge-base "$1" "$2" && return
    done
    refuse "The pull request shares no commit with its base; set the input 'old'."
}

# What the change was made on. The event's own base.sha will not do for a merge: it lags when the
# base moves, and what landed since would count for or against the pull request.
usual_old() {
    if [[ ${GITHUB_EVENT_NAME:-} != pull_request* ]]; then
        [[ ! ${GATE_BEFORE:-} =~ ^0*$ ]] ||
            refuse "This event has no earlier commit to compare against; set the input 'old'."
        echo "$GATE_BEFORE"
        return
    fi
    # A shallow clone hides a commit's parents, but the commit still names them.
    local parents
    mapfile -t parents < <(git cat-file -p HEAD | sed -n '/^$/q; s/^parent //p')
    if [[ $(commit_of HEAD) == "${GATE_PULL_HEAD:-}" ]]; then
        branching_point "$GATE_PULL_BASE" "$GATE_PULL_HEAD"
    elif [[ ${#parents[@]} == 2 &&
        ($GITHUB_EVENT_NAME != pull_request_target || ${parents[1]} == "${GATE_PULL_HEAD:-}") ]]; then
        echo "${parents[0]}"
    else
        refuse "The checkout is neither the pull request nor its merge; check out one, or set the input 'old'."
    fi
}

# submodules COMMIT: "COMMIT PATH" for each, ended by a NUL.
submodules() {
    git ls-tree -r -z "$1" | sed -zn 's/^160000 commit \([0-9a-f]*\)\t/\1 /p'
}

# submodule_url COMMIT PATH
submodule_url() {
    local key url
    key=$(git config --blob "$1:.gitmodules" --name-only --fixed-value --get-regexp '\.path$' "$2")
    url=$(git config --blob "$1:.gitmodules" "${key%.path}.url")
    [[ $url != ./* && $url != ../* ]] || url=$(git remote get-url origin)/$url
    echo "$url"
}

# fetch_submodules COMMIT LIST, from the top of a repository. objbench takes a submodule's files from
# the repository at its path. Where the checkout has moved or dropped one, ours stands in for it, by
# a .git file that is noted in LIST.
fetch_submodules() {
    local entry commit path
    while IFS= read -r -d '' entry; do
        commit=${entry%% *} path=${entry#* }
        if [[ -e $path/.git ]]; then
            (
                cd "$path" || exit
                commit_of "$commit" >/dev/null || fetch 1 origin "$commit" ||
                    refuse "Cannot fetch $commit of the submodule $path."
                fetch_submodules "$commit" "$2"
            ) || exit
        elif [[ $(git ls-tree HEAD -- "$path") != 160000* ]] &&
            fetch 1 "$(submodule_url "$1" "$path")" "$commit" && mkdir -p "$path"; then
            printf '%s\0' "$PWD/$path" >>"$2"
            echo "gitdir: $(git rev-parse --absolute-git-dir)" >"$path/.git"
        fi
    done < <(submodules "$1")
}

# remove_stand_ins LIST
remove_stand_ins() {
    local folder
    while IFS= read -r -d '' folder; do
        rm "$folder/.git"
        rmdir -p --ignore-fail-on-non-empty "$folder"
    done <"$1"
}
