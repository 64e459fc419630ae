#!/usr/bin/env bash
# Shards merge into the run that they were cut from, and whatever is amiss is named.
# shellcheck source=tests/exports/runs.sh
source "$SOURCE_DIR/tests/exports/runs.sh"

shard 1.json 1 '.notes = ["both"] | .sections.extra = {one: 1}
    | .context.command = "objbench run --shard 1/3 --out '"'a b'"' --quick"'
shard 2.json 2 '.notes = ["both", "second"] | .warnings = ["hot"] | .sections.extra = {two: 2}
    | .context.date = "2025-10-07T13:00:00+02:00"
    | .context.command = "objbench run --quick '"'--out=a b'"' --shard=2/3"'
shard 3.json 3 '.context.command = "objbench run --quick --shard 3/3"'
expect_status 0 objbench report 3.json 1.json 2.json --out merged
for part in rows 'workloads[] | [.name, .summary]'; do
    expect_equal "$(jq -cS ".$part" merged/results.json)" "$(jq -cS ".$part" run.json)"
done
expect_json merged/results.json '.complete and .notes == ["both", "second"] and .warnings == ["hot"]
    and .sections.extra == {one: 1, two: 2} and .sections.shards[1].workloads == ["create/b"]
    and (.context | .shard == null and .shards == "1, 2, 3 of 3"
        and .date == "2025-10-07T13:00:00+02:00" and .command == "objbench run --quick")'
expect_status 0 objbench report merged --format bencher

expect_status 3 objbench report 1.json 3.json --out partial
expect_text stderr "shard 2/3 is missing"
expect_json partial/results.json '(.complete | not) and (.rows | length) == 4'
expect_text partial/report.html "shard 2/3 is missing"
expect_status 3 objbench report partial --format bencher
expect_text stderr "shard 2/3 is missing"
expect_status 3 objbench report 2.json
expect_text stderr "shards 1/3 and 3/3 are missing"

shard again.json 2
expect_status 2 objbench report 1.json 2.json again.json 3.json --out doubled
expect_text stderr "shard 2/3 is doubled, in 2.json and again.json"
[[ ! -e doubled ]] || fail "a doubled shard was merged"
expect_status 2 objbench report {1,2,3}.json {1,2,3}.json
expect_text stderr "shard 3/3 is doubled"

shard other.json 3 '.context.cpu = "Example 2" | .arms[1].version = "2.40" | .sections.extra.one = 9
    | .context.date = "2025-10-09T12:00:00Z"'
expect_status 0 objbench report 1.json 2.json other.json --out mixed
for text in "different machines" "Example 1 in shard 2, Example 2 in shard 3" "2.40 in shard 3" \
    "Shard 3 disagrees" "shard 3 at 2025-10-09"; do
    expect_text mixed/results.json "$text"
done

shard broken.json 3 '.rows[1].error = "it crashed"'
expect_status 3 objbench report 1.json 2.json broken.json --out failed
expect_text stderr "heap/c on glibc: it crashed"
expect_json failed/results.json '.rows[5].error == "it crashed"'
shard stopped.json 3 '.complete = false'
expect_status 3 objbench report 1.json 2.json stopped.json --out stopped
expect_json stopped/results.json '(.complete | not) and any(.warnings[]; test("3/3 did not finish"))'

# A shard of another commit or plan never fills a gap.
for change in '.context.commit = "2222bbbb"' '.context.plan = "q"' '.context.paced = "yes"'; do
    shard foreign.json 3 "$change"
    expect_status 3 objbench report 1.json 2.json foreign.json
    expect_text stderr "shard 3/3 is missing"
    expect_text stderr "shards 1/3 and 2/3 are missing from the run of foreign.json"
done

# The same plan on the next night is a second run.
for i in 1 2 3; do
    shard "next$i.json" "$i" '.context.date = "2025-10-08T12:00:00Z"'
done
expect_status 0 objbench report next?.json {1,2,3}.json
expect_text stdout "2 runs"

for change in '.context.shard = "4/3"' '.context.shard = "two"' 'del(.context.plan)' \
    '.workloads += [{name: "create/a"}]'; do
    shard bad.json 3 "$change"
    expect_status 2 objbench report 1.json 2.json bad.json
    expect_text stderr "bad.json: "
done
