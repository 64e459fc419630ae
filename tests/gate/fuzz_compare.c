/* Any JSON as one side of a comparison, through to each format that needs no other program. */
#include "foreign_results.h"
#include "json_file.h"
#include "verdict_report.h"

#include <stdlib.h>

static void judge(const results_run *old, const results_run *new) {
    g_autoptr(gate_thresholds) thresholds = gate_thresholds_parse(NULL, NULL);
    g_autoptr(comparison) verdicts =
        compare_runs(old, new, &(compare_options){.thresholds = thresholds});
    if (old == new && verdicts->tally[VERDICT_REGRESSED] + verdicts->tally[VERDICT_IMPROVED] > 0)
        abort();
    verdict_report report = {verdicts, "fuzz", "old", "new"};
    g_autofree char *junit = verdict_junit(&report);
    g_autofree char *summary = verdict_summary(&report, 1 << 20);
    if (summary == NULL || !g_utf8_validate(junit, -1, NULL) || !g_utf8_validate(summary, -1, NULL))
        abort();
    g_autoptr(json_object) stored = verdict_json(&report);
    g_autoptr(comparison) again = verdict_from_json(stored, &report, NULL);
    if (again == NULL || comparison_status(again) != comparison_status(verdicts))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(json_object) root = json_tokener_parse(text);
    g_autoptr(results_run) cpu = gbench_from_json(root, "input", false, NULL);
    g_autoptr(results_run) real = gbench_from_json(root, "input", true, NULL);
    if (cpu != NULL && real != NULL) {
        judge(cpu, cpu);
        judge(cpu, real);
    }
    results_run *others[] = {pyperf_from_json(root, "input", NULL),
                             pytest_benchmark_from_json(root, "input", NULL),
                             hyperfine_from_json(root, "input", NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (others[i] != NULL)
            judge(others[i], others[i]);
        results_run_free(others[i]);
    }
    verdict_report report;
    g_autoptr(comparison) verdicts = verdict_from_json(root, &report, NULL);
    report.kind = "gate";
    if (verdicts != NULL)
        g_free(verdict_summary(&report, 1 << 20));
    return 0;
}
