# shellcheck shell=bash
# Sourced by the gate's script tests, after support/lib.sh.

# The tests' verdicts are not the CI job's.
unset GITHUB_STEP_SUMMARY

# expect_verdict FOLDER WORKLOAD METRIC VERDICT: METRIC is "" for a whole benchmark. Every arm must
# have that verdict.
expect_verdict() {
    local found
    found=$(jq -r --arg workload "$2" --arg metric "$3" \
        '[.rows[] | select(.workload == $workload and (.metric // "") == $metric).verdict]
         | unique | join(",")' "$1/verdicts.json")
    [[ $found == "$4" ]] || fail "$3 of $2 is '$found', not $4:"$'\n'"$(head -40 stdout)"
}
