#include "merge_shards.h"

#include "context.h"
#include "errors.h"
#include "json_file.h"
#include "results_json.h"

#include <string.h>

/* What a shard says on some subject, as text to free; NULL if it says nothing. */
typedef char *shard_fact(const results_run *run, const char *subject);

static const results_file *shard_at(const GPtrArray *shards, guint index) {
    return g_ptr_array_index(shards, index);
}

static char *context_fact(const results_run *run, const char *key) {
    const char *value = results_context(run, key);
    if (value == NULL || strcmp(key, "command") != 0)
        return g_strdup(value);
    /* Without these two options it is the command that makes the whole run. */
    g_autoptr(GRegex) own =
        g_regex_new(" (--(shard|out)[ =]|(?='--out=))('[^']*'|\\\\'|[^ '])+", 0, 0, NULL);
    return g_regex_replace_literal(own, value, -1, 0, "", 0, NULL);
}

static char *version_fact(const results_run *run, const char *arm_name) {
    const results_arm *arm = results_find_arm(run, arm_name);
    return arm != NULL ? g_strdup(arm->version) : NULL;
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Every different answer, sorted, so that the same machines in another order read the same. */
static char *all_answers(const GPtrArray *shards, shard_fact *ask, const char *subject,
                         bool *differ) {
    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < shards->len; i++) {
        g_autofree char *answer = ask(shard_at(shards, i)->run, subject);
        if (answer != NULL && !g_ptr_array_find_with_equal_func(answers, answer, g_str_equal, NULL))
            g_ptr_array_add(answers, g_steal_pointer(&answer));
    }
    *differ = answers->len > 1;
    g_ptr_array_sort(answers, compare_texts);
    g_ptr_array_add(answers, NULL);
    return answers->len > 1 ? g_strjoinv("; ", (char **)answers->pdata) : NULL;
}

static void append_by_shard(GString *text, const GPtrArray *shards, shard_fact *ask,
                            const char *subject) {
    g_string_append_printf(text, " `%s` is", subject);
    for (guint i = 0; i < shards->len; i++) {
        g_autofree char *answer = ask(shard_at(shards, i)->run, subject);
        g_string_append_printf(text, " %s in shard %u%c", answer != NULL ? answer : "unknown",
                               shard_at(shards, i)->index, i + 1 < shards->len ? ',' : '.');
    }
}

static void merge_dates(results_run *merged, const GPtrArray *shards) {
    const results_file *first = NULL, *last = NULL;
    for (guint i = 0; i < shards->len; i++) {
        const results_file *shard = shard_at(shards, i);
        if (shard->started == 0)
            continue;
        first = first == NULL || shard->started < first->started ? shard : first;
        last = last == NULL || shard->started > last->started ? shard : last;
    }
    if (first == NULL)
        return;
    results_set_context(merged, "date", results_context(first->run, "date"));
    if (last->started - first->started > G_TIME_SPAN_DAY / 2)
        results_add_warning(merged,
                            "Shard %u began at %s and shard %u at %s. Check that they are of one "
                            "run.",
                            first->index, results_context(first->run, "date"), last->index,
                            results_context(last->run, "date"));
}

static void merge_context(results_run *merged, const GPtrArray *shards) {
    g_autoptr(GString) differences = g_string_new(NULL);
    g_autoptr(GString) present = g_string_new(NULL);
    for (guint i = 0; i < shards->len; i++) {
        const results_file *shard = shard_at(shards, i);
        g_string_append_printf(present, "%s%u", i > 0 ? ", " : "", shard->index);
        for (guint k = 0; k < shard->run->context->len; k++) {
            const char *key = ((results_fact *)shard->run->context->pdata[k])->key;
            if (results_context(merged, key) != NULL)
                continue;
            bool differ;
            g_autofree char *value = all_answers(shards, context_fact, key, &differ);
            results_set_context(merged, key, value);
            if (differ && context_role_of(key) == CONTEXT_MACHINE)
                append_by_shard(differences, shards, context_fact, key);
        }
    }
    g_string_append_printf(present, " of %u", shard_at(shards, 0)->count);
    results_set_context(merged, "shard", NULL);
    results_set_context(merged, "shards", present->str);
    merge_dates(merged, shards);
    if (differences->len > 0)
        results_add_warning(merged,
                            "The shards ran on different machines.%s Each workload's arms ran on "
                            "one, so their ratios hold; times of different workloads may not "
                            "compare.",
                            differences->str);
}

static void merge_arm(results_run *merged, const GPtrArray *shards, const results_arm *arm) {
    results_arm *copy = results_add_arm(merged, arm->name);
    results_set_text(&copy->family, arm->family);
    results_set_text(&copy->python, arm->python);
    results_set_text(&copy->build, arm->build);
    results_set_text(&copy->settings, arm->settings);
    results_set_text(&copy->checksum_class, arm->checksum_class);
    results_set_text(&copy->missing, arm->missing);
    copy->freelists = arm->freelists;
    arm_spec_copy(&copy->spec, &arm->spec);
    bool differ;
    copy->version = all_answers(shards, version_fact, arm->name, &differ);
    if (!differ)
        return;
    g_autoptr(GString) text = g_string_new("The shards ran different versions of an arm.");
    append_by_shard(text, shards, version_fact, arm->name);
    results_add_warning(merged, "%s", text->str);
}

static void merge_arms(results_run *merged, const GPtrArray *shards) {
    for (guint i = 0; i < shards->len; i++) {
        const results_run *run = shard_at(shards, i)->run;
        for (guint a = 0; a < run->arms->len; a++)
            if (results_find_arm(merged, results_arm_at(run, a)->name) == NULL)
                merge_arm(merged, shards, results_arm_at(run, a));
    }
}

static bool add_workload(results_run *merged, const results_file *shard, guint index,
                         GError **error) {
    const results_workload *workload = results_workload_at(shard->run, index);
    if (results_find_workload(merged, workload->name) != NULL)
        return fail_input(error, "%s: the workload '%s' is in another shard too", shard->path,
                          workload->name);
    results_workload *copy = results_add_workload(merged, workload->name);
    results_set_text(&copy->summary, workload->summary);
    results_set_text(&copy->series, workload->series);
    results_set_text(&copy->unboxes, workload->unboxes);
    copy->revision = workload->revision;
    copy->threads = workload->threads;
    copy->headline = workload->headline;
    copy->threaded = workload->threaded;
    copy->regrows = workload->regrows;
    copy->is_program = workload->is_program;
    copy->replays_trace = workload->replays_trace;
    return true;
}

static bool is_threaded(const results_run *run, guint workload) {
    return results_workload_at(run, workload)->threaded;
}

/* Workloads were dealt in turn, so picking them up in turn restores their order. The threaded ones
 * were not dealt, and come last. */
static bool merge_workloads(results_run *merged, const GPtrArray *shards, GError **error) {
    g_autofree guint *next = g_new0(guint, shards->len);
    for (bool any = true; any;) {
        any = false;
        for (guint i = 0; i < shards->len; i++) {
            const results_run *run = shard_at(shards, i)->run;
            while (next[i] < run->workloads->len && is_threaded(run, next[i]))
                next[i]++;
            if (next[i] == run->workloads->len)
                continue;
            any = true;
            if (!add_workload(merged, shard_at(shards, i), next[i]++, error))
                return false;
        }
    }
    for (guint i = 0; i < shards->len; i++) {
        const results_file *shard = shard_at(shards, i);
        for (guint w = 0; w < shard->run->workloads->len; w++)
            if (is_threaded(shard->run, w) && !add_workload(merged, shard, w, error))
                return false;
    }
    return true;
}

/* A section is an object whose members, such as one per trace, come from any shard. Returns
 * whether all of `section` is now in the merged run. */
static bool merge_section(results_run *merged, const char *name, json_object *section) {
    json_object *known = results_section(merged, name);
    if (known == NULL) {
        json_object_deep_copy(section, &known, NULL);
        results_set_section(merged, name, known);
        return true;
    }
    if (!json_object_is_type(known, json_type_object) ||
        !json_object_is_type(section, json_type_object))
        return json_object_equal(known, section);
    bool agree = true;
    json_object_object_foreach (section, key, member) {
        json_object *earlier;
        if (json_object_object_get_ex(known, key, &earlier))
            agree = agree && json_object_equal(earlier, member);
        else
            json_object_object_add(known, key, json_object_get(member));
    }
    return agree;
}

static void add_findings(results_run *merged, const results_file *shard) {
    const results_run *run = shard->run;
    for (guint i = 0; i < run->rows->len; i++) {
        const results_row *row = results_row_at(run, i);
        results_copy_row(results_add_row(merged, row->workload, row->arm), row);
    }
    for (guint i = 0; i < run->notes->len; i++)
        results_add_note(merged, "%s", (char *)run->notes->pdata[i]);
    for (guint i = 0; i < run->warnings->len; i++)
        results_add_warning(merged, "%s", (char *)run->warnings->pdata[i]);
    json_object_object_foreach (run->sections, name, section) {
        if (!merge_section(merged, name, section))
            results_add_warning(merged,
                                "Shard %u disagrees with an earlier one in the section `%s`; the "
                                "earlier one is shown.",
                                shard->index, name);
    }
    if (!run->complete) {
        merged->complete = false;
        results_add_warning(merged, "Shard %u/%u did not finish.", shard->index, shard->count);
    }
}

/* Keeps which machine measured which workloads. */
static json_object *describe_shard(const results_run *run) {
    json_object *entry = json_object_new_object(), *workloads = json_object_new_array();
    for (guint i = 0; i < run->context->len; i++) {
        const results_fact *fact = run->context->pdata[i];
        json_add_text(entry, fact->key, fact->value);
    }
    for (guint i = 0; i < run->workloads->len; i++)
        json_object_array_add(workloads, json_object_new_string(results_workload_at(run, i)->name));
    json_object_object_add(entry, "workloads", workloads);
    return entry;
}

results_run *merge_shards(const GPtrArray *shards, GError **error) {
    g_autoptr(results_run) merged = results_run_new();
    merged->complete = true;
    merge_context(merged, shards);
    merge_arms(merged, shards);
    if (!merge_workloads(merged, shards, error))
        return NULL;
    if (merged->arms->len > RESULTS_MAX_ARMS || merged->workloads->len > RESULTS_MAX_WORKLOADS) {
        (void)fail_input(error, "together the shards pass the limit of %d arms or %d workloads",
                         RESULTS_MAX_ARMS, RESULTS_MAX_WORKLOADS);
        return NULL;
    }
    json_object *origins = json_object_new_array();
    for (guint i = 0; i < shards->len; i++) {
        add_findings(merged, shard_at(shards, i));
        json_object_array_add(origins, describe_shard(shard_at(shards, i)->run));
    }
    results_set_section(merged, "shards", origins);
    return g_steal_pointer(&merged);
}
