#include "context.h"

#include "secrets.h"

#include <math.h>
#include <string.h>

typedef struct {
    /* One that ends in a dot stands for every key that starts with it. */
    const char *key;
    context_role role;
    const char *subject;
    /* What a run without the key had. NULL if that is unknown. */
    const char *when_absent;
    /* For a number that wanders on one machine: the share by which it may. */
    double tolerance;
} context_key;

static const context_key keys[] = {
    {"scale", CONTEXT_WORK, "workloads' inputs", NULL, 0},
    {"seed", CONTEXT_WORK, "workloads' inputs", NULL, 0},
    {"hash_seed", CONTEXT_WORK, "workloads' inputs", NULL, 0},
    {CONTEXT_INPUT_PREFIX, CONTEXT_WORK, "input files", NULL, 0},
    {"program", CONTEXT_WORK, "programs", NULL, 0},
    {"load", CONTEXT_WORK, "loads", "none", 0},
    {"duration", CONTEXT_WORK, "loads", "none", 0},
    {"paced", CONTEXT_WORK, "paces of replay", "no", 0},

    {"settle", CONTEXT_METHOD, "waits before the settled RSS", "none", 0},
    {"timing", CONTEXT_METHOD, "ways of timing", "plain", 0},
    {"environment", CONTEXT_METHOD, "inherited variables", "none", 0},
    {"hash.", CONTEXT_METHOD, "hash libraries", NULL, 0},
    {"interleaved", CONTEXT_METHOD, "ways of timing", "no", 0},
    {"pss_shared_with", CONTEXT_METHOD, "readings of memory", "no other program", 0},
    {"perf_sampled", CONTEXT_METHOD, "sampled modes", NULL, 0},

    {"cpu", CONTEXT_MACHINE, "machines", NULL, 0},
    {"host", CONTEXT_MACHINE, "machines", NULL, 0},
    {"cores", CONTEXT_MACHINE, "machines", NULL, 0},
    {"kernel", CONTEXT_MACHINE, "systems", NULL, 0},
    {"os", CONTEXT_MACHINE, "systems", NULL, 0},
    {"huge_pages", CONTEXT_MACHINE, "huge-page modes", NULL, 0},
    {"compiler", CONTEXT_MACHINE, "compilers", NULL, 0},
    {"build_type", CONTEXT_METHOD, "builds", NULL, 0},
    {"python", CONTEXT_MACHINE, "interpreters", NULL, 0},
    {"objbench_version", CONTEXT_METHOD, "versions", NULL, 0},

    /* Google Benchmark's. */
    {"cpu_scaling_enabled", CONTEXT_MACHINE, "machines", NULL, 0},
    {"mhz_per_cpu", CONTEXT_MACHINE, "machines", NULL, 0.05},
    {"library_build_type", CONTEXT_METHOD, "builds", NULL, 0},
    {"library_version", CONTEXT_METHOD, "versions", NULL, 0},

    {"commit", CONTEXT_SOURCE, "commits", NULL, 0},
    {"plan", CONTEXT_PLAN, "workloads, arms or inputs", NULL, 0},
};

static bool is_family(const context_key *row) {
    return g_str_has_suffix(row->key, ".");
}

static const context_key *find(const char *key) {
    for (const context_key *row = keys; row < keys + G_N_ELEMENTS(keys); row++)
        if (is_family(row) ? g_str_has_prefix(key, row->key) : g_str_equal(key, row->key))
            return row;
    return NULL;
}

context_role context_role_of(const char *key) {
    const context_key *row = find(key);
    return row != NULL ? row->role : CONTEXT_INFORMATIVE;
}

const char *context_when_absent(const char *key) {
    const context_key *row = find(key);
    return row != NULL ? row->when_absent : NULL;
}

typedef struct search {
    GArray *found;
    unsigned roles;
} search;

static void add_if_different(search into, const context_key *row, const char *key,
                             const results_run *first, const results_run *second) {
    const char *a = results_context(first, key), *b = results_context(second, key);
    a = a != NULL ? a : row->when_absent;
    b = b != NULL ? b : row->when_absent;
    if (a == NULL || b == NULL || g_str_equal(a, b))
        return;
    if (row->tolerance > 0 &&
        fabs(g_ascii_strtod(b, NULL) / g_ascii_strtod(a, NULL) - 1) <= row->tolerance)
        return;
    context_difference difference = {row->role, row->subject, key, a, b};
    /* Values that two machines hid look different whether or not they are. */
    if (secrets_compare(a, b) == SECRETS_UNRESOLVED) {
        difference.role = CONTEXT_MACHINE;
        difference.subject = "keys that hide values, and so perhaps the values,";
    }
    if (difference.role & into.roles)
        g_array_append_val(into.found, difference);
}

static void add_family(search into, const context_key *row, const results_run *first,
                       const results_run *second) {
    for (guint i = 0; i < first->context->len; i++) {
        const char *key = ((const results_fact *)first->context->pdata[i])->key;
        if (g_str_has_prefix(key, row->key))
            add_if_different(into, row, key, first, second);
    }
    for (guint i = 0; i < second->context->len; i++) {
        const char *key = ((const results_fact *)second->context->pdata[i])->key;
        if (g_str_has_prefix(key, row->key) && results_context(first, key) == NULL)
            add_if_different(into, row, key, first, second);
    }
}

GArray *context_differences(const results_run *first, const results_run *second, unsigned roles) {
    GArray *found = g_array_new(false, false, sizeof(context_difference));
    search into = {found, roles};
    for (const context_key *row = keys; row < keys + G_N_ELEMENTS(keys); row++) {
        if (is_family(row))
            add_family(into, row, first, second);
        else
            add_if_different(into, row, row->key, first, second);
    }
    return found;
}

bool context_agrees(const results_run *first, const results_run *second, unsigned roles) {
    g_autoptr(GArray) found = context_differences(first, second, roles);
    return found->len == 0;
}

static bool bears_on(const char *key, const char *workload) {
    if (!g_str_has_prefix(key, CONTEXT_INPUT_PREFIX))
        return true;
    const char *reader = key + strlen(CONTEXT_INPUT_PREFIX);
    return workload != NULL && g_str_has_prefix(workload, reader) &&
           (workload[strlen(reader)] == '\0' || workload[strlen(reader)] == '/');
}

bool context_same_work(const results_run *first, const results_run *second, const char *workload) {
    g_autoptr(GArray) found = context_differences(first, second, CONTEXT_WORK);
    for (guint i = 0; i < found->len; i++)
        if (bears_on(g_array_index(found, context_difference, i).key, workload))
            return false;
    return true;
}

const char *results_kind(const results_run *run) {
    return run->kind != NULL ? run->kind : "run";
}

void results_set_kind(results_run *run, const char *kind) {
    results_set_text(&run->kind, kind);
}
