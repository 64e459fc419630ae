#include "key_analysis.h"

/* Shifted ints, the worst keys met in practice, cost about 300 probes each with the rebuilds. */
#define BUDGET_PER_KEY 500
#define BUDGET_BASE 200000000

#define SLOW_PROBE_RATIO 2.0
/* In a set of a few keys, luck alone doubles the mean. */
#define SLOW_EXTRA_PROBES 1.5

key_analysis *key_analysis_new(const keys_file *file, const char *name, const oc_config *config,
                               GError **error) {
    g_autoptr(key_analysis) self = g_new(key_analysis, 1);
    *self = (key_analysis){.file = file,
                           .name = name,
                           .config = *config,
                           .hashes = g_new(uint64_t, file->count),
                           .bytes = g_new(uint32_t, file->count)};
    g_auto(key_objects) objects;
    key_objects_open(&objects, file, config);
    if (!key_objects_hash_all(&objects, name, self->hashes, self->bytes, error))
        return NULL;
    self->nan_keys = objects.kept->len;
    collisions_find(&self->collisions, &objects, self->hashes);

    model_keys keys = {.hashes = self->hashes,
                       .count = file->count,
                       .first_equal = self->collisions.first_equal,
                       .pile_of = self->collisions.pile_of,
                       .pile_count = self->collisions.pile_up_count,
                       .budget = BUDGET_BASE + BUDGET_PER_KEY * self->collisions.distinct_keys};
    set_model_build(&self->set, &keys);
    self->probes = set_model_probes(&self->set);
    self->random_probes = set_model_random_probes(&self->set);
    return g_steal_pointer(&self);
}

void key_analysis_free(key_analysis *self) {
    set_model_clear(&self->set);
    collisions_clear(&self->collisions);
    g_free(self->bytes);
    g_free(self->hashes);
    g_free(self);
}

double key_analysis_extra_comparisons(const key_analysis *self) {
    return self->collisions.colliding_pairs / (double)self->collisions.distinct_keys;
}

key_verdict key_analysis_verdict(const key_analysis *self) {
    double mean = self->probes.mean, random = self->random_probes.mean;
    if (key_analysis_extra_comparisons(self) >= 1)
        return VERDICT_SLOW_PILE_UPS;
    if (mean >= SLOW_PROBE_RATIO * random && mean >= random + SLOW_EXTRA_PROBES)
        return VERDICT_SLOW_CLUSTERS;
    return self->collisions.pile_up_count > 0 ? VERDICT_COLLISIONS : VERDICT_FINE;
}

hash_fault key_analysis_main_fault(const key_analysis *self) {
    return hash_fault_commonest(self->collisions.by_fault);
}
