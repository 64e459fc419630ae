#include "profile.h"

#include "json_file.h"

#include <math.h>

#define SECTION "profile"
#define SECTION_VERSION 1

static const char *metric_named(const char *name, const char *unit) {
    g_autofree char *metric = g_strconcat("profile.", name, unit, NULL);
    return g_intern_string(metric);
}

const char *profile_part_metric(profile_part part) {
    return metric_named(part_name(part), ".ns_per_op");
}

const char *profile_event_metric(const char *name) {
    return metric_named(name, "_per_op");
}

double profile_mean(const arm_profile *self, const char *metric) {
    const results_series *series = results_find_series(self->row, metric);
    if (series == NULL)
        return NAN;
    double sum = 0;
    for (guint i = 0; i < series->samples->len; i++)
        sum += results_sample_at(series, i).value;
    return sum / series->samples->len;
}

double profile_sample_weight(const arm_profile *self) {
    return self->sampled_ns_per_op / self->rounds / (double)self->stacks->total;
}

static void read_stacks(arm_profile *self, json_object *section) {
    json_object *all = json_member(section, "rows", json_type_array);
    for (size_t i = 0; all != NULL && i < json_object_array_length(all); i++) {
        json_object *entry = json_object_array_get_idx(all, i);
        if (g_strcmp0(json_member_text(entry, "workload"), self->row->workload) != 0 ||
            g_strcmp0(json_member_text(entry, "arm"), self->row->arm) != 0)
            continue;
        call_tree_read(self->stacks, json_member(entry, "frames", json_type_array));
        self->quality.lost = json_object_get_uint64(json_member(entry, "lost", json_type_int));
        self->quality.with_source =
            json_object_get_uint64(json_member(entry, "with_source", json_type_int));
        self->sampled_ns_per_op = json_member_number(entry, "sampled_ns_per_op");
        self->rounds = 1;
        return;
    }
}

static void job_profile_clear(gpointer data) {
    job_profile *self = data;
    for (guint i = 0; i < self->arm_count; i++)
        call_tree_free(self->arms[i].stacks);
}

GArray *profiles_of(const results_run *run) {
    GArray *profiles = g_array_new(false, false, sizeof(job_profile));
    g_array_set_clear_func(profiles, job_profile_clear);
    for (guint w = 0; w < run->workloads->len; w++) {
        job_profile profile = {.workload = results_workload_at(run, w)->name};
        for (guint a = 0; a < run->arms->len && profile.arm_count < PROFILE_MAX_ARMS; a++) {
            results_row *row =
                results_find_row(run, profile.workload, results_arm_at(run, a)->name);
            if (row == NULL)
                continue;
            arm_profile *side = &profile.arms[profile.arm_count++];
            *side = (arm_profile){.row = row, .stacks = call_tree_new()};
            read_stacks(side, results_section(run, SECTION));
        }
        if (profile.arm_count > 0)
            g_array_append_val(profiles, profile);
    }
    return profiles;
}

static json_object *stacks_to_json(const arm_profile *self) {
    json_object *entry = json_object_new_object();
    json_add_text(entry, "workload", self->row->workload);
    json_add_text(entry, "arm", self->row->arm);
    json_object_object_add(entry, "lost", json_object_new_uint64(self->quality.lost));
    json_object_object_add(entry, "with_source", json_object_new_uint64(self->quality.with_source));
    json_add_number(entry, "sampled_ns_per_op", self->sampled_ns_per_op / self->rounds);
    json_object_object_add(entry, "frames", call_tree_to_json(self->stacks));
    return entry;
}

void profiles_store(const GArray *profiles, results_run *run) {
    json_object *section = json_object_new_object(), *rows = json_object_new_array();
    json_object_object_add(section, "version", json_object_new_int(SECTION_VERSION));
    json_object_object_add(section, "rows", rows);
    for (guint i = 0; i < profiles->len; i++) {
        const job_profile *profile = &g_array_index(profiles, job_profile, i);
        for (guint side = 0; side < profile->arm_count; side++)
            json_object_array_add(rows, stacks_to_json(&profile->arms[side]));
    }
    results_set_section(run, SECTION, section);
}
