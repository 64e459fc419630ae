#!/usr/bin/env bash
# Does the group `program` predict programs that had no part in choosing it? Prints each default
# arm's mean time on both, and fails if they are over 5 points apart. Needs objbench on PATH.
#   programs_against_libraries.sh PYTHON FOLDER [ROUNDS [MEASURE]]
# PYTHON has the packages of library_jobs/: from conda-forge, python=3.14.8 black flask pandas
# pyyaml rich sqlparse tomlkit. A round takes about 70 s, and so does MEASURE=time,memory.
# JOBS=library_jobs/seen takes six that led to adding program/backup, and so prove less. They need
# django docutils networkx pygments pylint sqlalchemy sympy.
set -euo pipefail
here=$(dirname "$0")
(($# >= 2)) || { sed -n '2,8s/^# //p' "$0" >&2 && exit 2; }

jobs=()
for job in "$here/${JOBS:-library_jobs}"/*.py; do
    jobs+=(--program "$job")
done
OBJBENCH_PYTHON=$1 objbench run --workloads program "${jobs[@]}" --rounds "${3:-3}" \
    --measure "${4:-time}" --out "$2" >/dev/null

jq -r -L "$here" '
    include "timing";
    def ratio: exp * 100 | round / 100;
    def shown: "\(.log | ratio)" + (if .half > 0 then " ±\(.half | percent)" else "" end);
    def mean_of: map(.logs) | transpose | map(mean) | if length > 1 then estimate else {log: .[0]} end;
    [.workloads[] | select(.summary | startswith("Your script")).name] as $jobs
    | (.rows | map(select(.arm == "pymalloc") | {(.workload): .metrics}) | add) as $reference
    | [.rows[] | select(.arm != "pymalloc" and .metrics.ns_per_op) | $reference[.workload] as $usual
       | {arm, is_job: (.workload | IN($jobs[])),
          logs: ([.metrics.ns_per_op, $usual.ns_per_op] | transpose | map(.[0] / .[1] | log)),
          peak: ((.metrics.peak_rss_bytes[0] // 1) / ($usual.peak_rss_bytes[0] // 1) | log)}]
    | group_by(.arm)
    | map(.[0].arm as $arm | group_by(.is_job) | map(mean_of + {peak: (map(.peak) | mean)})
          | {$arm, group: .[0], jobs: .[1], gap: (100 * ((.[0].log | exp) - (.[1].log | exp)))})
    | any(.jobs.peak != 0) as $has_peaks
    | "| Arm | Group `program` | Libraries | Gap in points |\(if $has_peaks then " Peak, group | Peak, libraries |" else "" end)",
      "|---|--:|--:|--:|\(if $has_peaks then "--:|--:|" else "" end)",
      (.[] | "| `\(.arm)` | \(.group | shown) | \(.jobs | shown) | \(.gap * 10 | round / 10) |"
             + (if $has_peaks then " \(.group.peak | ratio) | \(.jobs.peak | ratio) |" else "" end)),
      (select(any(.gap | fabs > 5)) | "The target is missed.\n" | halt_error(1))
    ' "$2/results.json"
