#include "hash_quality.h"

#include "avalanche.h"
#include "errors.h"
#include "estimate.h"
#include "hash_kinds.h"
#include "json_file.h"
#include "keys_output.h"
#include "measure.h"
#include "metric.h"
#include "user_hashes.h"

enum { TIMED_ROUNDS = 5, QUICK_TIMED_ROUNDS = 2 };

const hash_kind hash_kinds[HASH_KINDS] = {
    {FAMILY_OF_TUPLES,
     "tuple_hash",
     "tuple",
     "families",
     "avalanche",
     {{"hash/tuple_cold/3", "3 ints"}, {"hash/tuple_cold/8", "8 ints"}}},
    {FAMILY_OF_STRS,
     "str_hash",
     "str",
     "str_families",
     "str_avalanche",
     {{"hash/str_cold/32", "32 bytes"},
      {"hash/str_cold/4", "4 bytes"},
      {"hash/str_cold/4096", "4,096 bytes"}}},
};

/* The survey of one kind of hash. */
typedef struct {
    const hash_kind *kind;
    const installation *install;
    const arm_extras *extras;
    const user_hashes *own;
    bool quick;
    /* Of oc_hash_function, CPython's first. */
    GPtrArray *hashes;
} surveyor;

static const oc_hash_function *hash_at(const surveyor *self, guint index) {
    return self->hashes->pdata[index];
}

static bool add_findings(const surveyor *self, const char *setting, const char *name,
                         const keys_file *file, json_object *family, GError **error) {
    oc_config config = user_hashes_config(self->own);
    if (json_object_object_get_ex(family, name, NULL) ||
        oc_config_set(&config, setting, name) != OC_OK)
        return fail_input(
            error, "the survey has a use of its own for '%s'; give the hash another name", name);
    g_autoptr(key_analysis) analysis =
        key_analysis_new(file, json_member_text(family, "name"), &config, error);
    if (analysis == NULL)
        return false;
    json_object *findings = keys_to_json(analysis);
    /* Every run stores these, so they lose their histograms and all but the largest pile-up. */
    json_object *piles = json_member(findings, "pile_ups", json_type_array);
    if (json_object_array_length(piles) > 1)
        json_object_array_del_idx(piles, 1, json_object_array_length(piles) - 1);
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        json_object_object_del(stored_object(findings, keys_table_names[kind]), "probe_shares");
        json_object_object_del(stored_object(findings, keys_table_names[kind]),
                               "random_probe_shares");
    }
    json_object_object_add(family, name, findings);
    return true;
}

static bool add_family(const surveyor *self, const key_family *family, json_object *families,
                       GError **error) {
    const family_extent *extent = self->quick ? &family->quick : &family->full;
    g_autoptr(GString) text = g_string_new(NULL);
    family->write(text, extent->size);
    keys_file file;
    if (!keys_file_parse(&file, family->name, text->str, text->len))
        return fail_run(error, "%s", file.message);

    bool choice_matters = family->kind == self->kind->families;
    bool of_frozensets = family->kind == FAMILY_OF_FROZENSETS;
    json_object *entry = json_object_new_object();
    json_object_array_add(families, entry);
    json_add_text(entry, "name", family->name);
    json_add_text(entry, "description", extent->description);
    json_add_text(entry, "setting",
                  choice_matters  ? self->kind->setting
                  : of_frozensets ? FROZENSET_SETTING
                                  : NULL);
    bool fine = true;
    for (guint i = 0; fine && i < (choice_matters ? self->hashes->len : 1); i++)
        fine = add_findings(self, self->kind->setting, hash_at(self, i)->name, &file, entry, error);
    if (fine && of_frozensets)
        fine = add_findings(self, FROZENSET_SETTING, FROZENSET_OTHER_HASH, &file, entry, error);
    keys_file_release(&file);
    return fine;
}

static bool add_quality(const surveyor *self, json_object *survey, GError **error) {
    bool of_strs = self->kind->families == FAMILY_OF_STRS;
    json_object *families = json_object_new_array(), *avalanche = json_object_new_object();
    json_object_object_add(survey, self->kind->families_member, families);
    json_object_object_add(survey, self->kind->avalanche_member, avalanche);
    for (const key_family *family = key_families; family->name != NULL; family++)
        if ((family->kind == FAMILY_OF_STRS) == of_strs &&
            !add_family(self, family, families, error))
            return false;
    for (guint i = 0; i < self->hashes->len; i++)
        json_object_object_add(
            avalanche, hash_at(self, i)->name,
            (of_strs ? avalanche_of_bytes : avalanche_of_tuples)(hash_at(self, i)));
    return true;
}

static char *arm_with(const surveyor *self, guint hash) {
    return g_strconcat(RESULTS_REFERENCE_ARM ":", self->kind->setting, "=",
                       hash_at(self, hash)->name, NULL);
}

/* An ordinary measurement, kept small: a few workloads, and an arm for each hash. */
static results_run *time_hashes(const surveyor *self, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; self->kind->timed[i].workload != NULL; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? "," : "", self->kind->timed[i].workload);
    g_autoptr(GPtrArray) jobs = jobs_select(self->install, names->str, NULL, NULL, error);
    if (jobs == NULL)
        return NULL;
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func((GDestroyNotify)arm_free);
    for (guint i = 0; i < self->hashes->len; i++) {
        g_autofree char *spec = arm_with(self, i);
        arm *resolved = arm_prepare(self->install, spec, self->extras, error);
        if (resolved == NULL)
            return NULL;
        g_ptr_array_add(arms, resolved);
    }
    measure_plan plan = measure_defaults(true);
    plan.arms = arms;
    plan.jobs = jobs;
    plan.kinds = PASS_TIME;
    plan.control = false;
    plan.shared_rounds = self->quick ? QUICK_TIMED_ROUNDS : TIMED_ROUNDS;
    plan.budget_s = 0;
    plan.silent = true;
    g_autoptr(results_run) run = measure_describe(&plan);
    return measure_run(&plan, run, error) ? g_steal_pointer(&run) : NULL;
}

static json_object *speed_to_json(const surveyor *self, guint hash, const results_run *run) {
    g_autofree char *own = arm_with(self, hash);
    g_autofree char *reference = arm_with(self, 0);
    json_object *speed = json_object_new_object();
    for (size_t i = 0; self->kind->timed[i].workload != NULL; i++) {
        const char *workload = self->kind->timed[i].workload;
        const results_row *row = results_find_row(run, workload, own);
        json_object *entry = json_object_new_object();
        json_object_object_add(speed, workload, entry);
        json_add_number(entry, "ns_per_op", estimate_median(row, METRIC_TIME));
        if (hash == 0)
            continue;
        stats_estimate ratio =
            estimate_ratio(row, results_find_row(run, workload, reference), METRIC_TIME);
        json_add_number(entry, "ratio", ratio.value);
        json_add_number(entry, "ratio_low", ratio.low);
        json_add_number(entry, "ratio_high", ratio.high);
    }
    return speed;
}

static bool add_facts_and_speed(const surveyor *self, json_object *list, GError **error) {
    static const char *const protections[] = {[OC_PROTECTION_UNKNOWN] = "unknown",
                                              [OC_PROTECTION_NONE] = "none",
                                              [OC_PROTECTION_KEYED] = "keyed"};
    g_autoptr(results_run) run = time_hashes(self, error);
    for (guint i = 0; run != NULL && i < self->hashes->len; i++) {
        const oc_hash_function *hash = hash_at(self, i);
        json_object *entry = json_object_new_object();
        json_object_array_add(list, entry);
        json_add_text(entry, "name", hash->name);
        json_add_text(entry, "setting", self->kind->setting);
        json_add_text(entry, "summary", hash->summary);
        json_add_text(entry, "protection", protections[hash->protection]);
        json_add_text(entry, "sha256", user_hashes_digest(self->own, hash->name));
        json_object_object_add(entry, "speed", speed_to_json(self, i, run));
    }
    return run != NULL;
}

json_object *hash_quality_survey(const installation *install, const arm_extras *extras, bool quick,
                                 GError **error) {
    g_autoptr(user_hashes) own = user_hashes_load(extras->hashes, error);
    if (own == NULL)
        return NULL;
    g_autoptr(json_object) survey = json_object_new_object();
    json_object *list = json_object_new_array();
    json_add_text(survey, "format", HASH_QUALITY_FORMAT);
    json_object_object_add(survey, "version", json_object_new_int(SURVEY_VERSION));
    json_object_object_add(survey, "hashes", list);
    oc_config config = user_hashes_config(own);
    for (const hash_kind *kind = hash_kinds; kind < hash_kinds + HASH_KINDS; kind++) {
        g_autoptr(GPtrArray) hashes = g_ptr_array_new();
        const oc_hash_function *hash;
        for (size_t i = 0; (hash = oc_config_hash_at(&config, i)) != NULL; i++)
            if (kind->families == FAMILY_OF_STRS ? hash->bytes != NULL : hash->tuple != NULL)
                g_ptr_array_add(hashes, (void *)hash);
        surveyor self = {kind, install, extras, own, quick, hashes};
        if (!add_facts_and_speed(&self, list, error) || !add_quality(&self, survey, error))
            return NULL;
    }
    return g_steal_pointer(&survey);
}
