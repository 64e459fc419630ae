/* What a reader must know before trusting the rest: failures, gaps, and the limits of the method.
 */
#include "parts.h"

#define MAX_LISTED_CAUSES 50

static guint count_failures(const results_run *run) {
    guint count = 0;
    for (guint i = 0; i < run->rows->len; i++)
        count += results_row_at(run, i)->error != NULL;
    return count;
}

static void warn_of_missing_arms(document *doc, const results_run *run) {
    g_autoptr(GHashTable) arms_by_cause =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    for (guint i = 0; i < run->arms->len; i++) {
        const results_arm *arm = results_arm_at(run, i);
        if (arm->missing == NULL)
            continue;
        if (!g_hash_table_contains(arms_by_cause, arm->missing)) {
            g_hash_table_insert(arms_by_cause, arm->missing, g_ptr_array_new());
            g_ptr_array_add(causes, arm->missing);
        }
        g_ptr_array_add(g_hash_table_lookup(arms_by_cause, arm->missing), arm->name);
    }
    for (guint i = 0; i < causes->len; i++) {
        g_autofree char *names =
            names_joined(g_hash_table_lookup(arms_by_cause, causes->pdata[i]), G_MAXUINT);
        document_warning(doc, "%s did not run: %s", names, name_at(causes, i));
    }
}

void part_alerts(document *doc, const survey *facts) {
    const results_run *run = facts->run;
    if (!run->complete)
        document_warning(doc, "This run is incomplete: it stopped before it had measured all that "
                              "it planned. The report holds what was finished.");
    guint failures = count_failures(run);
    if (failures > 0)
        document_warning(doc, "%u of %u rows failed. No figure or mean uses them.", failures,
                         run->rows->len);
    if (facts->reference == NULL)
        document_warning(doc, "Nothing was measured.");
    for (guint i = 0; i < run->warnings->len; i++)
        document_warning(doc, "%s", name_at(run->warnings, i));
    warn_of_missing_arms(doc, run);
    const char *shard = results_context(run, "shard");
    if (shard != NULL)
        document_warning(doc, "This is shard %s of a run. `objbench report` merges the shards.",
                         shard);
    if (survey_is_scaled_down(facts))
        document_warning(doc,
                         "This is a quick run, with the large workloads at %s of their size. Use "
                         "it to check a set-up, and a full run to decide.",
                         results_context(run, "scale"));
}

/* An arm that crashes fails every row alike, so rows with one arm and one cause share a line. */
void part_failures(document *doc, const survey *facts) {
    const results_run *run = facts->run;
    g_autoptr(GHashTable) workloads_by_cause =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < run->rows->len; i++) {
        results_row *row = results_row_at(run, i);
        if (row->error == NULL)
            continue;
        g_autofree char *key = g_strconcat(row->arm, "\n", row->error, NULL);
        GPtrArray *workloads = g_hash_table_lookup(workloads_by_cause, key);
        if (workloads == NULL) {
            workloads = g_ptr_array_new();
            g_hash_table_insert(workloads_by_cause, g_steal_pointer(&key), workloads);
            g_ptr_array_add(lists, workloads);
            g_ptr_array_add(firsts, row);
        }
        g_ptr_array_add(workloads, row->workload);
    }
    if (firsts->len > 0)
        document_heading(doc, 1, "Failed rows");
    for (guint i = 0; i < MIN(firsts->len, MAX_LISTED_CAUSES); i++) {
        const results_row *row = firsts->pdata[i];
        g_autofree char *workloads = names_joined(lists->pdata[i], 4);
        document_item(doc, "%s on `%s`: %s", workloads, row->arm, row->error);
    }
    if (firsts->len > MAX_LISTED_CAUSES)
        document_note(doc, "The `error` column of summary.csv has the rest.");
}

void part_limits(document *doc, const survey *facts) {
    document_heading(doc, 1, "What the numbers cannot show");
    document_item(doc, "Only the `program` group times whole programs. Twice as fast in another "
                       "is not twice as fast there, and `objbench live` measures your own.");
    document_item(doc, "A mean weighs every workload alike, and your program does not. Read the "
                       "groups that resemble it, or replay it with `objbench record`.");
    document_item(doc, "An interval covers the noise between the rounds of this run. It says "
                       "nothing of another machine, compiler or allocator version.");
    document_item(
        doc,
        "The findings allow for the number of arms that they compare. Single cells do not: of cells whose arms are truly equal, up to one in twenty shows a gap.");
    document_item(doc, "Workloads last seconds at most, so fragmentation that builds over days is "
                       "not seen. RSS also depends on the kernel's huge-page mode.");
    for (guint i = 0; i < facts->run->notes->len; i++)
        document_item(doc, "%s", name_at(facts->run->notes, i));
}
