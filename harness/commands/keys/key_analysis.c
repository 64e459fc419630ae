#include "key_analysis.h"

#include "errors.h"

/* Shifted ints, the worst keys met in practice, cost about 300 probes each with the rebuilds. */
#define BUDGET_PER_KEY 500
#define BUDGET_BASE 200000000

/* Slow means that CPython takes about twice the time that it would with random hashes.
 * tests/tools/keys_limits.py times that. A set's probes are cheaper, being mostly neighbours. */
#define SLOW_EXTRA_COMPARISONS 1
static const double slow_extra_probes[TABLE_KINDS] = {[TABLE_SET] = 20, [TABLE_DICT] = 10};

/* That of the whole key: its last step. */
static key_step_kind kind_of_key(const keys_file *file, size_t index) {
    key_step_kind last = KEY_END;
    key_step step;
    for (const unsigned char *code = keys_file_code(file, index); *code != KEY_END;
         last = step.kind)
        code = key_next_step(code, &step);
    return last;
}

/* Counts the distinct keys that come before the first whose kind is out of the range. */
static size_t leading_keys(const key_analysis *self, key_step_kind first, key_step_kind last) {
    size_t count = 0;
    for (size_t i = 0; i < self->file->count; i++) {
        key_step_kind kind = kind_of_key(self->file, i);
        if (kind < first || kind > last)
            break;
        count += self->collisions.first_equal[i] == i;
    }
    return count;
}

static bool fill_table(key_analysis *self, table_kind kind) {
    const collisions *found = &self->collisions;
    model_keys keys = {.hashes = self->hashes,
                       .count = self->file->count,
                       .first_equal = found->first_equal,
                       .pile_of = found->pile_of,
                       .pile_count = found->pile_up_count,
                       .budget = BUDGET_BASE + BUDGET_PER_KEY * found->distinct_keys,
                       .leading_strs =
                           kind == TABLE_DICT ? leading_keys(self, KEY_STR1, KEY_STR4) : 0};
    key_table *table = &self->tables[kind];
    if (!table_model_build(&table->model, kind, &keys))
        return false;
    table->probes = table_model_probes(&table->model);
    table->random_probes = table_model_random_probes(&table->model);
    if (kind != TABLE_SET)
        table_model_clear(&table->model);
    return true;
}

static bool analyse(key_analysis *self, GError **error) {
    g_auto(key_objects) objects;
    if (!key_objects_open(&objects, self->file, &self->config) || self->hashes == NULL ||
        self->bytes == NULL)
        return fail_run(error, "%s: out of memory", self->name);
    if (!key_objects_hash_all(&objects, self->name, self->hashes, self->bytes, error))
        return false;
    self->nan_keys = objects.kept->len;
    if (!collisions_find(&self->collisions, &objects, self->hashes) ||
        !fill_table(self, TABLE_DICT) || !fill_table(self, TABLE_SET))
        return fail_run(error, "%s: out of memory", self->name);
    size_t distinct = self->collisions.distinct_keys;
    self->may_be_hashes =
        2 * distinct < self->file->count && leading_keys(self, KEY_INT32, KEY_INT64) == distinct;
    return true;
}

key_analysis *key_analysis_new(const keys_file *file, const char *name, const oc_config *config,
                               GError **error) {
    g_autoptr(key_analysis) self = g_new(key_analysis, 1);
    *self = (key_analysis){.file = file,
                           .name = name,
                           .config = *config,
                           .hashes = g_try_new(uint64_t, file->count),
                           .bytes = g_try_new(uint32_t, file->count)};
    return analyse(self, error) ? g_steal_pointer(&self) : NULL;
}

void key_analysis_free(key_analysis *self) {
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++)
        table_model_clear(&self->tables[kind].model);
    collisions_clear(&self->collisions);
    g_free(self->bytes);
    g_free(self->hashes);
    g_free(self);
}

double key_analysis_extra_comparisons(const key_analysis *self, table_kind kind) {
    /* Each pair of keys with one hash makes at least one, which is all that a capped table tells.
     */
    return MAX((double)self->tables[kind].model.comparisons, self->collisions.colliding_pairs) /
           (double)self->collisions.distinct_keys;
}

key_verdict key_analysis_verdict(const key_analysis *self, table_kind kind) {
    const key_table *table = &self->tables[kind];
    key_step_kind first = kind_of_key(self->file, 0);
    if (self->file->count == 1 && first >= KEY_TUPLE && first <= KEY_FROZENSET_OF_ITEMS)
        return VERDICT_NONE;
    if (key_analysis_extra_comparisons(self, kind) >= SLOW_EXTRA_COMPARISONS)
        return VERDICT_SLOW_PILE_UPS;
    if (table->model.capped ||
        table->probes.mean >= table->random_probes.mean + slow_extra_probes[kind])
        return VERDICT_SLOW_CLUSTERS;
    if (table->probes.miss_mean >= table->random_probes.miss_mean + slow_extra_probes[kind])
        return VERDICT_SLOW_MISSES;
    return self->collisions.pile_up_count > 0 ? VERDICT_COLLISIONS : VERDICT_FINE;
}
