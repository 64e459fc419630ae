/* Early builds of 0.1.0 wrote the same version numbers as later ones, so each step goes by the
 * member that it supplies. Names are spelt out here, since they are those of the past. */
#include "upgrade.h"

#include "json_file.h"
#include "model.h"
#include "shell_text.h"
#include "upgrade_secrets.h"

#include <math.h>
#include <string.h>

static bool lacks(json_object *object, const char *key) {
    return json_object_is_type(object, json_type_object) &&
           json_object_object_get(object, key) == NULL;
}

static bool says(json_object *object, const char *key, const char *text) {
    return g_strcmp0(json_member_text(object, key), text) == 0;
}

static void supply_flag(json_object *object, const char *key, bool value) {
    if (lacks(object, key))
        json_add_flag(object, key, value);
}

static void supply_text(json_object *object, const char *key, const char *text) {
    if (lacks(object, key))
        json_add_text(object, key, text);
}

typedef void item_step(json_object *item);

static void for_each(json_object *object, const char *key, item_step *step) {
    json_object *list = json_member(object, key, json_type_array);
    for (size_t i = 0; i < json_length(list); i++)
        step(json_object_array_get_idx(list, i));
}

/* Arms and workloads were known by their names. */

static bool is_set_but_not_to(const arm_spec *self, const char *name, const char *value) {
    const char *found = arm_spec_setting(self, name);
    return found != NULL && strcmp(found, value) != 0;
}

static unsigned traits_then(const arm_spec *self) {
    if (strcmp(self->backend, "glibc") == 0)
        return ARM_CAN_PURGE;
    if (strcmp(self->backend, "pymalloc") != 0 && !self->is_interpreter)
        return ARM_PURGES_ON_A_TIMER | (strcmp(self->backend, "preload") != 0 ? ARM_CAN_PURGE : 0);
    bool timed = is_set_but_not_to(self, ARM_BENEATH, "glibc") ||
                 is_set_but_not_to(self, "keep_ms", "forever") ||
                 is_set_but_not_to(self, "purge_pools_ms", "never") ||
                 g_strcmp0(arm_spec_setting(self, "pythonmalloc"), "mimalloc") == 0;
    return ARM_OVER_MALLOC | ARM_CAN_PURGE | (timed ? ARM_PURGES_ON_A_TIMER : 0) |
           (is_set_but_not_to(self, "pythonmalloc", "pymalloc") ? 0 : ARM_HAS_ARENAS);
}

static void infer_spec(arm_spec *self, const char *name, const char *family, const char *version) {
    static const struct {
        const char *base, *backend, *preset;
    } released[] = {
        {"pymalloc", "pymalloc", ""},
        {"pymalloc-tuned", "pymalloc",
         "keep_arenas=all:keep_ms=250:purge_pools_ms=250:arena_size=256K:arena_source=region"},
        {"glibc", "glibc", ""},
        {"jemalloc", "jemalloc", ""},
        {"mimalloc", "mimalloc", ""},
        {"tcmalloc", "tcmalloc", ""},
        {"cpython", "cpython", ""},
        {"cpython-malloc", "cpython", "pythonmalloc=malloc"},
        {"cpython-mimalloc", "cpython", "pythonmalloc=mimalloc"},
    };
    (void)arm_spec_parse(self, name, NULL);
    const char *backend = "preload";
    for (size_t i = 0; i < G_N_ELEMENTS(released); i++) {
        if (strcmp(self->base, released[i].base) == 0) {
            backend = released[i].backend;
            (void)arm_spec_add_preset(self, released[i].preset, NULL);
            break;
        }
        if (g_strcmp0(family, released[i].backend) == 0)
            backend = family;
    }
    self->backend = g_strdup(backend);
    self->is_interpreter = strcmp(backend, "cpython") == 0;
    /* A gate of two libraries put each beneath pymalloc, and only the version said so. */
    if (version != NULL && strstr(version, ", over ") != NULL &&
        arm_spec_setting(self, ARM_BENEATH) == NULL)
        named_texts_add(self->settings, ARM_BENEATH, "library");
    self->traits = traits_then(self);
    arm_spec_name_allocators(self);
}

static void upgrade_arm(json_object *arm) {
    const char *name = json_member_text(arm, "name");
    if (name == NULL || !lacks(arm, "spec"))
        return;
    g_auto(arm_spec) spec = {0};
    infer_spec(&spec, name, json_member_text(arm, "family"), json_member_text(arm, "version"));
    arm_spec_to_json(&spec, arm);
}

static void upgrade_workload(json_object *workload) {
    static const char *const groups[] = {"create", "hash", "compare", "set", "heap", "keys", NULL};
    const char *name = json_member_text(workload, "name");
    if (name == NULL || !lacks(workload, "replays_trace"))
        return;
    g_autofree char *group = results_group_of(name), *stem = g_path_get_dirname(name),
                    *last = g_path_get_basename(name);
    supply_flag(workload, "headline",
                g_strv_contains(groups, group) && !g_str_has_prefix(name, "set/batch/"));
    supply_flag(workload, "threaded", g_str_has_prefix(name, "threads/"));
    supply_flag(workload, "replays_trace", g_str_has_prefix(name, "trace/"));
    guint64 threads;
    if (g_str_equal(group, "threads") && lacks(workload, "threads") &&
        g_ascii_string_to_unsigned(last, 10, 1, 65536, &threads, NULL)) {
        json_add_number(workload, "threads", (double)threads);
        supply_text(workload, "series", stem);
    }
    if (g_str_equal(group, "pairs") && g_str_equal(last, "unboxed"))
        supply_text(workload, "unboxes", stem);
}

/* Adds to the list `key` what only the rows name, as their `member`. */
static void declare_from_rows(json_object *root, const char *key, const char *member) {
    if (lacks(root, key))
        json_add_child(root, key, json_object_new_array());
    json_object *list = json_member(root, key, json_type_array);
    json_object *rows = json_member(root, "rows", json_type_array);
    g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_length(list); i++)
        g_hash_table_add(declared, (char *)json_member_text_or_empty(
                                       json_object_array_get_idx(list, i), "name"));
    for (size_t i = 0; list != NULL && i < json_length(rows); i++) {
        const char *name = json_member_text_or_empty(json_object_array_get_idx(rows, i), member);
        if (*name != '\0' && g_hash_table_add(declared, (char *)name))
            json_add_text(json_add_item(list), "name", name);
    }
}

/* `live` watched one interpreter, and kept an arm's line to deploy as its settings. */

/* A library that LD_PRELOAD cannot name was deployed as a copy, and ended the arm's version. */
static char *preparation_of(json_object *arm) {
    const char *library = strchr(json_member_text_or_empty(arm, "version"), '/');
    const char *preload = strstr(json_member_text_or_empty(arm, "settings"), "LD_PRELOAD=");
    if (library == NULL || preload == NULL || strpbrk(library, " :") == NULL)
        return NULL;
    preload += strlen("LD_PRELOAD=");
    g_autofree char *path = g_strndup(preload, strcspn(preload, " :"));
    g_autofree char *copy = shell_command((const char *[]){"cp", library, path, NULL});
    return g_strconcat(copy, "\n", NULL);
}

static void upgrade_live(json_object *root, json_object *context) {
    if (lacks(root, "sections"))
        json_add_child(root, "sections", json_object_new_object());
    json_object *sections = json_member(root, "sections", json_type_object);
    if (!lacks(sections, "live"))
        return;
    supply_text(context, "watched", "the first interpreter");
    json_object *live = json_add_child(sections, "live", json_object_new_object());
    json_object *arms = json_member(root, "arms", json_type_array);
    for (size_t i = 0; i < json_length(arms); i++) {
        json_object *arm = json_object_array_get_idx(arms, i);
        json_object *facts =
            json_add_child(live, json_member_text_or_empty(arm, "name"), json_object_new_object());
        g_autofree char *preparation = preparation_of(arm);
        json_add_text(facts, "environment", json_member_text_or_empty(arm, "settings"));
        json_add_text(facts, "preparation", preparation);
    }
}

/* Keys were hashed as CPython does unless an option said otherwise, and once only put in a set. */
static void upgrade_keys(json_object *findings) {
    supply_text(findings, "verdict_table", "set");
    if (says(findings, "input", "hashes"))
        return;
    supply_text(findings, "str_hash", "siphash13");
    supply_text(findings, "frozenset_hash", "plain");
}

/* The survey of hashes had no list of them. */

static void list_hashes(json_object *hashes, json_object *avalanche, const char *setting) {
    if (avalanche == NULL)
        return;
    json_object_object_foreach (avalanche, name, unused) {
        (void)unused;
        json_object *hash = json_add_item(hashes);
        json_add_text(hash, "name", name);
        json_add_text(hash, "setting", setting);
    }
}

static void upgrade_survey(json_object *survey) {
    if (!lacks(survey, "hashes"))
        return;
    json_object *hashes = json_add_child(survey, "hashes", json_object_new_array());
    list_hashes(hashes, json_member(survey, "avalanche", json_type_object), "tuple_hash");
    list_hashes(hashes, json_member(survey, "str_avalanche", json_type_object), "str_hash");
}

/* Verdicts left out what their numbers show. */

static void upgrade_verdict(json_object *row) {
    double limit = json_member_number(row, "threshold");
    bool is_at_floor = strstr(json_member_text_or_empty(row, "metric"), "rss") != NULL &&
                       limit > 0.0301 * fabs(json_member_number(row, "old"));
    supply_flag(row, "absolute", limit == 0 || is_at_floor);
    supply_flag(row, "few_samples",
                isfinite(json_member_number(row, "change")) &&
                    isnan(json_member_number(row, "detectable")));
}

static bool has_verdict(json_object *root, const char *verdict) {
    json_object *rows = json_member(root, "rows", json_type_array);
    for (size_t i = 0; i < json_length(rows); i++)
        if (says(json_object_array_get_idx(rows, i), "verdict", verdict))
            return true;
    return false;
}

static void upgrade_verdicts(json_object *root, const char *path) {
    bool has_regressed = has_verdict(root, "regressed");
    if (!has_verdict(root, "unchanged") && !has_verdict(root, "improved") && !has_regressed)
        supply_text(root, "not_judged", "No benchmark could be judged on both sides.");
    if (!lacks(root, "strict"))
        return;
    for_each(root, "rows", upgrade_verdict);
    bool is_of_baseline = says(root, "new", "this build");
    supply_flag(root, "exact", is_of_baseline);
    supply_flag(root, "strict",
                json_member_number(root, "exit_status") == 1 && !has_regressed && !is_of_baseline);
    /* Only the gate had a baseline, or samples beside the file. */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *samples = g_build_filename(folder, "control.json", NULL);
    supply_text(root, "kind",
                is_of_baseline || g_file_test(samples, G_FILE_TEST_EXISTS) ? "gate" : "compare");
}

static const char *kind_by_content(json_object *context, json_object *sections) {
    if (json_member_text(context, "program") != NULL)
        return "live";
    if (json_object_object_get(sections, "sweep") != NULL)
        return "sweep";
    return json_member_text(context, "perf_sampled") != NULL ? "profile" : "run";
}

static void upgrade_results(json_object *root, const char *path) {
    json_object *context = json_member(root, "context", json_type_object);
    json_object *sections = json_member(root, "sections", json_type_object);
    supply_text(root, "kind", kind_by_content(context, sections));
    if (json_length(json_object_object_get(root, "arms")) == 0)
        declare_from_rows(root, "arms", "arm");
    declare_from_rows(root, "workloads", "workload");
    for_each(root, "arms", upgrade_arm);
    for_each(root, "workloads", upgrade_workload);
    if (says(root, "kind", "live"))
        upgrade_live(root, context);
    upgrade_survey(json_object_object_get(sections, "hash_quality"));
    upgrade_keys(json_object_object_get(sections, "keys"));
    upgrade_verdicts(json_object_object_get(sections, "verdicts"), path);
    /* In 0.1.0, the results of `gate` and `compare` named no version. */
    if (!says(context, "objbench_version", "0.1.0") && !lacks(context, "objbench_version"))
        return;
    upgrade_secrets(root);
    if (json_member_text(context, "program") != NULL)
        supply_text(context, "pss_shared_with", "other programs");
}

void upgrade_stored(json_object *root, const char *path) {
    if (says(root, "format", "objbench-results"))
        upgrade_results(root, path);
    else if (says(root, "format", "objbench-verdicts"))
        upgrade_verdicts(root, path);
    else if (says(root, "format", "objbench-hash-quality"))
        upgrade_survey(root);
    else if (says(root, "format", "objbench-keys"))
        upgrade_keys(root);
    if (says(root, "format", "objbench-verdicts"))
        upgrade_secrets(root);
}
