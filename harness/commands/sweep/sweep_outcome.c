#include "sweep_outcome.h"

#include "errors.h"
#include "json_file.h"

#include <math.h>

#define SWEEP_VERSION 1

static void list_sizing_clear(gpointer data) {
    list_sizing *list = data;
    g_free(list->workload);
    g_free(list->setting);
}

GArray *list_sizings_new(void) {
    GArray *lists = g_array_new(false, false, sizeof(list_sizing));
    g_array_set_clear_func(lists, list_sizing_clear);
    return lists;
}

void sweep_outcome_clear(sweep_outcome *self) {
    g_clear_pointer(&self->values, g_ptr_array_unref);
    g_clear_pointer(&self->bases, g_ptr_array_unref);
    g_clear_pointer(&self->sizings, g_array_unref);
}

char *sweep_variant_name(const char *base, const char *setting, const char *value) {
    return g_strconcat(base, ":", setting, "=", value, NULL);
}

static void add_count(json_object *object, const char *key, double count) {
    json_object_object_add(object, key, json_object_new_int64((int64_t)count));
}

static json_object *sizing_to_json(const list_sizing *list) {
    json_object *object = json_object_new_object();
    json_add_text(object, "workload", list->workload);
    json_add_text(object, "setting", list->setting);
    add_count(object, "requests", list->unlimited.requests);
    add_count(object, "attainable_hits", list->unlimited.hits);
    add_count(object, "default_hits", list->at_default.hits);
    add_count(object, "default_pinned_bytes", list->at_default.pinned_bytes);
    add_count(object, "capacity_99", list->enough);
    add_count(object, "capacity_99_hits", list->at_enough.hits);
    add_count(object, "capacity_99_pinned_bytes", list->at_enough.pinned_bytes);
    return object;
}

json_object *sweep_outcome_to_json(const sweep_outcome *self) {
    json_object *root = json_object_new_object();
    add_count(root, "version", SWEEP_VERSION);
    json_add_text(root, "setting", self->setting);
    json_object_object_add(root, "values", json_texts_new(self->values));
    json_object_object_add(root, "base_arms", json_texts_new(self->bases));
    json_object *lists =
        self->sizings != NULL ? json_add_child(root, "freelists", json_object_new_array()) : NULL;
    for (guint i = 0; lists != NULL && i < self->sizings->len; i++)
        json_object_array_add(lists, sizing_to_json(&g_array_index(self->sizings, list_sizing, i)));
    return root;
}

static GPtrArray *read_texts(json_object *object, const char *key) {
    GPtrArray *texts = g_ptr_array_new();
    json_object *array = json_member(object, key, json_type_array);
    for (size_t i = 0; i < json_length(array); i++)
        if (json_object_is_type(json_object_array_get_idx(array, i), json_type_string))
            g_ptr_array_add(texts,
                            (char *)json_object_get_string(json_object_array_get_idx(array, i)));
    return texts;
}

static bool read_sizing(json_object *object, GArray *lists) {
    const char *workload = json_member_text(object, "workload");
    const char *setting = json_member_text(object, "setting");
    double requests = json_member_number(object, "requests");
    double enough = json_member_number(object, "capacity_99");
    if (workload == NULL || setting == NULL || !g_str_has_prefix(setting, "freelist.") ||
        !(enough >= 0 && enough <= G_MAXUINT))
        return false;
    list_sizing list = {.workload = g_strdup(workload),
                        .setting = g_strdup(setting),
                        .unlimited = {requests, json_member_number(object, "attainable_hits"), NAN},
                        .at_default = {requests, json_member_number(object, "default_hits"),
                                       json_member_number(object, "default_pinned_bytes")},
                        .at_enough = {requests, json_member_number(object, "capacity_99_hits"),
                                      json_member_number(object, "capacity_99_pinned_bytes")},
                        .enough = (guint)enough};
    g_array_append_val(lists, list);
    return true;
}

bool sweep_outcome_read(const results_run *run, sweep_outcome *self, GError **error) {
    json_object *root = results_section(run, "sweep");
    json_object *lists = json_member(root, "freelists", json_type_array);
    *self = (sweep_outcome){.setting = json_member_text(root, "setting"),
                            .values = read_texts(root, "values"),
                            .bases = read_texts(root, "base_arms"),
                            .sizings = lists != NULL ? list_sizings_new() : NULL,
                            .run = run};
    if (json_member_number(root, "version") > SWEEP_VERSION)
        return fail_input(error, "this sweep was stored by a newer objbench");
    bool whole = self->setting != NULL && self->values->len > 0 && self->bases->len > 0;
    for (size_t i = 0; whole && lists != NULL && i < json_object_array_length(lists); i++)
        whole = read_sizing(json_object_array_get_idx(lists, i), self->sizings);
    return whole || fail_input(error, "the section 'sweep' of these results is damaged");
}
