#!/usr/bin/env bash
# Runs objbench gate on the action's inputs and the event's facts, which are in the GATE_ variables.
set -euo pipefail
# shellcheck source=.github/actions/gate/sides.sh
source "$(dirname "$0")/sides.sh"

# split ARRAY TEXT: words and quotes as in a shell, with nothing expanded.
split() {
    mapfile -d '' "$1" < <(printf '%s' "$2" | xargs -r printf '%s\0')
    wait $!
}

command=() options=()
split command "$GATE_COMMAND"
split options "$GATE_OPTIONS"
while IFS= read -r line; do
    [[ $line =~ ^[[:space:]]*$ ]] || options+=(--build "$line")
done <<<"$GATE_BUILD"

work=$(mktemp -d "$RUNNER_TEMP/objbench-gate-XXXXXX")
touch "$work/stand-ins"
trap 'remove_stand_ins "$work/stand-ins"' EXIT

# In a container the checkout belongs to another user. Older releases of git take leave to use it
# only from the global configuration, so this step has one of its own.
for usual in "${XDG_CONFIG_HOME:-$HOME/.config}/git/config" "${GIT_CONFIG_GLOBAL:-$HOME/.gitconfig}"; do
    git config --file "$work/gitconfig" --add include.path "$usual"
done
git config --file "$work/gitconfig" safe.directory '*'
export GIT_CONFIG_GLOBAL=$work/gitconfig

if [[ ! -d $GATE_OLD || ! -d $GATE_NEW ]]; then
    top=$(git rev-parse --show-toplevel) ||
        refuse "There is no git checkout here. In a container, install git before actions/checkout."
fi
old=${GATE_OLD:-$(usual_old)}
old=$(side "$old")
new=$(side "$GATE_NEW")
for commit in "$old" "$new"; do
    [[ -d $commit ]] || (cd "$top" && fetch_submodules "$commit" "$work/stand-ins")
done

# Each job of a matrix needs a name of its own.
artifact=${GATE_ARTIFACT:-}
printf '%s\n' "report=$work/report" "artifact=${artifact//\*/${GITHUB_JOB:-job}-${work##*-}}" \
    >>"$GITHUB_OUTPUT"
objbench gate "$old" "$new" --out "$work/report" "${options[@]}" -- "${command[@]}"
