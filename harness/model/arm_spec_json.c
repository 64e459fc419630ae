/* An arm's spec as results store it. Runners spell traits the same way. */
#include "arm_spec.h"

#include "errors.h"
#include "json_file.h"

static const struct {
    arm_trait trait;
    const char *name;
} trait_names[] = {
    {ARM_PURGES_ON_A_TIMER, "purges_on_a_timer"},
    {ARM_CAN_PURGE, "can_purge"},
    {ARM_HAS_ARENAS, "has_arenas"},
    {ARM_OVER_MALLOC, "over_malloc"},
};

bool arm_traits_from_json(json_object *object, unsigned *traits) {
    json_object *flags = json_member(object, "traits", json_type_object);
    if (flags == NULL)
        return false;
    *traits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(trait_names); i++)
        *traits |= json_member_flag(flags, trait_names[i].name) ? trait_names[i].trait : 0;
    return true;
}

static json_object *pairs_to_json(const GPtrArray *pairs) {
    json_object *list = json_object_new_array();
    for (guint i = 0; i < pairs->len; i++) {
        json_object *pair = json_object_new_object();
        json_add_text(pair, "name", named_text_at(pairs, i)->name);
        json_add_text(pair, "value", named_text_at(pairs, i)->text);
        json_object_array_add(list, pair);
    }
    return list;
}

void arm_spec_to_json(const arm_spec *self, json_object *arm) {
    json_object *spec = json_object_new_object(), *traits = json_object_new_object();
    json_add_text(spec, "base", self->base);
    json_add_text(spec, "backend", self->backend);
    json_add_text(spec, "allocator", self->allocator);
    json_add_text(spec, "malloc", self->malloc);
    json_add_flag(spec, "interpreter", self->is_interpreter);
    json_object_object_add(spec, "settings", pairs_to_json(self->settings));
    json_object_object_add(spec, "variables", pairs_to_json(self->variables));
    for (size_t i = 0; i < G_N_ELEMENTS(trait_names); i++)
        json_add_flag(traits, trait_names[i].name, (self->traits & trait_names[i].trait) != 0);
    json_object_object_add(spec, "traits", traits);
    json_object_object_add(arm, "spec", spec);
}

/* NULL if it is no list of pairs. */
static GPtrArray *pairs_from_json(json_object *spec, const char *key) {
    json_object *list = json_member(spec, key, json_type_array);
    if (list == NULL)
        return NULL;
    g_autoptr(GPtrArray) pairs = named_texts_new();
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        json_object *pair = json_object_array_get_idx(list, i);
        const char *name = json_member_text(pair, "name"), *value = json_member_text(pair, "value");
        if (name == NULL || value == NULL)
            return NULL;
        named_texts_add(pairs, name, value);
    }
    return g_steal_pointer(&pairs);
}

bool arm_spec_from_json(arm_spec *self, json_object *arm, GError **error) {
    json_object *spec = json_object_object_get(arm, "spec");
    g_auto(arm_spec) found = {.base = g_strdup(json_member_text(spec, "base")),
                              .backend = g_strdup(json_member_text(spec, "backend")),
                              .allocator = g_strdup(json_member_text(spec, "allocator")),
                              .malloc = g_strdup(json_member_text(spec, "malloc")),
                              .settings = pairs_from_json(spec, "settings"),
                              .variables = pairs_from_json(spec, "variables"),
                              .is_interpreter = json_member_flag(spec, "interpreter")};
    if (found.base == NULL || found.backend == NULL || found.allocator == NULL ||
        found.malloc == NULL || found.settings == NULL || found.variables == NULL ||
        !arm_traits_from_json(spec, &found.traits))
        return fail_input(error, "\"spec\" needs the strings base, backend, allocator and malloc, "
                                 "the lists settings and variables, and the object traits");
    arm_spec_copy(self, &found);
    return true;
}
