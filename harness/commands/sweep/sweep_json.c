/* The section "sweep" of results.json. The samples themselves are in its rows, as in any run. */
#include "sweep_report.h"

#include "json_file.h"

#define SWEEP_VERSION 1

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

static json_object *add_array(json_object *object, const char *key) {
    json_object *array = json_object_new_array();
    json_object_object_add(object, key, array);
    return array;
}

json_object *sweep_to_json(const sweep_outcome *outcome) {
    const sweep *self = outcome->sweep;
    json_object *root = json_object_new_object();
    add_count(root, "version", SWEEP_VERSION);
    json_add_text(root, "setting", self->setting);
    json_object *values = add_array(root, "values");
    for (guint i = 0; i < self->values->len; i++)
        json_object_array_add(values, json_object_new_string(self->values->pdata[i]));
    json_object *bases = add_array(root, "base_arms");
    for (guint i = 0; i < sweep_base_count(self); i++)
        json_object_array_add(bases, json_object_new_string(sweep_base(self, i)->name));
    if (outcome->sizings != NULL) {
        json_object *lists = add_array(root, "freelists");
        for (guint i = 0; i < outcome->sizings->len; i++)
            json_object_array_add(lists,
                                  sizing_to_json(&g_array_index(outcome->sizings, list_sizing, i)));
    }
    return root;
}
