#include "table_model.h"

#include "support/random.h"

#include <glib.h>

/* These, and the rules for growth, are those of CPython 3.14's set_add_entry and insertdict. */
#define FIRST_SLOTS 8
#define LINEAR_PROBES 9
#define PERTURB_SHIFT 5
#define QUADRUPLE_UP_TO 50000

#define PREFETCH_DISTANCE 16
#define RANDOM_SAMPLE_KEYS 100000
/* Lookups of absent keys are sampled until either is reached. */
#define MISS_SAMPLES 50000
#define MISS_SAMPLE_PROBES 20000000
/* Past this size, probe lengths depend on how full a table is and not on how large. */
#define RANDOM_SAMPLE_SLOTS ((size_t)1 << 17)

/* A place in a hash's probe order. It has not begun while `probes` is 0. */
typedef struct {
    uint64_t perturb;
    size_t run_start;
    uint32_t run_offset, probes;
    /* Slots passed that hold the same hash. The order may come back to one, and it counts again. */
    uint32_t comparisons;
} probe_cursor;

/* Moves on to the first empty slot. */
static inline probe_cursor seek(table_kind kind, const model_slot *table, size_t mask,
                                uint64_t hash, probe_cursor at) {
    if (at.probes == 0)
        at = (probe_cursor){.perturb = hash, .run_start = hash & mask, .probes = 1};
    for (const model_slot *slot; (slot = &table[at.run_start + at.run_offset])->probes != 0;
         at.probes++) {
        at.comparisons += slot->hash == hash;
        if (kind == TABLE_SET && at.run_offset < LINEAR_PROBES &&
            at.run_start + LINEAR_PROBES <= mask) {
            at.run_offset++;
        } else {
            at.perturb >>= PERTURB_SHIFT;
            at.run_start = (at.run_start * 5 + 1 + at.perturb) & mask;
            at.run_offset = 0;
        }
    }
    return at;
}

/* Puts a key in the first empty slot past the cursor. Returns how many slots it examined. */
static uint32_t place(table_kind kind, model_slot *table, size_t mask, model_slot entry,
                      probe_cursor *cursor) {
    uint32_t before = cursor->probes;
    *cursor = seek(kind, table, mask, entry.hash, *cursor);
    entry.probes = cursor->probes;
    table[cursor->run_start + cursor->run_offset] = entry;
    return cursor->probes - before;
}

typedef struct {
    table_kind kind;
    const model_keys *keys;
    /* One for each pile-up, by its number. */
    probe_cursor *cursors;
    uint64_t work;
    /* Those that finding every key of the table being filled would make. */
    uint64_t comparisons;
    bool out_of_memory;
} filler;

/* False once the budget is spent. */
static bool add(filler *self, model_slot *table, size_t slots, model_slot entry) {
    uint32_t pile = self->keys->pile_count > 0 ? self->keys->pile_of[entry.key] : 0;
    probe_cursor fresh = {0}, *cursor = pile != 0 ? &self->cursors[pile] : &fresh;
    self->work += place(self->kind, table, slots - 1, entry, cursor);
    self->comparisons += cursor->comparisons;
    return self->work <= self->keys->budget;
}

static bool grow(filler *self, table_model *set) {
    size_t wanted = set->used * (set->used > QUADRUPLE_UP_TO ? 2 : 4), slots = FIRST_SLOTS;
    while (slots <= wanted)
        slots *= 2;
    model_slot *table = g_try_new0(model_slot, slots);
    self->out_of_memory = table == NULL;
    if (table == NULL)
        return false;
    memset(self->cursors, 0, (self->keys->pile_count + 1) * sizeof *self->cursors);
    uint64_t comparisons = self->comparisons;
    self->comparisons = 0;
    for (size_t i = 0; i < set->slots; i++) {
        if (set->table[i].probes != 0 && !add(self, table, slots, set->table[i])) {
            self->comparisons = comparisons;
            g_free(table);
            return false;
        }
    }
    g_free(set->table);
    set->table = table;
    set->slots = slots;
    return true;
}

static size_t dict_slots_after_rebuild(size_t used) {
    size_t slots = FIRST_SLOTS;
    while (slots < 3 * used)
        slots *= 2;
    return slots;
}

/* A dict is rebuilt in the order of insertion, so only its last size matters. */
static size_t final_dict_slots(const model_keys *keys) {
    size_t slots = FIRST_SLOTS, used = 0;
    for (uint32_t i = 0; i < keys->count; i++) {
        if (keys->first_equal[i] != i)
            continue;
        if (used == keys->leading_strs || used == 2 * slots / 3)
            slots = dict_slots_after_rebuild(used);
        used++;
    }
    return slots;
}

static bool set_is_crowded(const table_model *set) {
    return set->kind == TABLE_SET && set->used * 5 >= (set->slots - 1) * 3;
}

bool table_model_build(table_model *model, table_kind kind, const model_keys *keys) {
    size_t slots = kind == TABLE_DICT ? final_dict_slots(keys) : FIRST_SLOTS;
    *model = (table_model){.kind = kind, .table = g_try_new0(model_slot, slots), .slots = slots};
    g_autofree probe_cursor *cursors = g_try_new0(probe_cursor, keys->pile_count + 1);
    if (model->table == NULL || cursors == NULL)
        return false;
    filler self = {.kind = kind, .keys = keys, .cursors = cursors};
    for (uint32_t i = 0; i < keys->count && !model->capped; i++) {
        if (i + PREFETCH_DISTANCE < keys->count)
            __builtin_prefetch(
                &model->table[keys->hashes[i + PREFETCH_DISTANCE] & (model->slots - 1)]);
        if (keys->first_equal[i] != i)
            continue;
        model->used++;
        model->capped =
            !add(&self, model->table, model->slots, (model_slot){keys->hashes[i], i, 0}) ||
            (set_is_crowded(model) && !grow(&self, model));
    }
    model->comparisons = self.comparisons;
    return !self.out_of_memory;
}

void table_model_clear(table_model *model) {
    g_clear_pointer(&model->table, g_free);
}

static void tally(probe_summary *summary, uint32_t probes) {
    summary->mean += probes;
    summary->share[probes == 1 ? 0 : g_bit_storage(probes - 1)]++;
}

static probe_summary averaged(probe_summary sums, size_t keys) {
    sums.mean /= (double)keys;
    for (size_t bin = 0; bin < PROBE_BINS; bin++)
        sums.share[bin] /= (double)keys;
    return sums;
}

/* A hash of the same sign as a present one, and up to twice as large as that or as the table. So
 * among small ints it is a small int's, whose probes soon have no high bits left to spread them. */
static uint64_t hash_like(uint64_t hash, size_t mask, wl_random *random) {
    uint64_t magnitude = ((int64_t)hash < 0 ? ~hash : hash) | mask;
    return hash ^ (wl_random_next(random) >> (__builtin_clzll(magnitude) - 1));
}

static double mean_miss_probes(const table_model *model, size_t samples, wl_random *random) {
    size_t mask = model->slots - 1, misses = 0;
    uint64_t probes = 0, work = 0;
    while (misses < samples && work < MISS_SAMPLE_PROBES) {
        const model_slot *like = &model->table[wl_random_next(random) & mask];
        if (like->probes == 0)
            continue;
        uint64_t hash = hash_like(like->hash, mask, random);
        probe_cursor end = seek(model->kind, model->table, mask, hash, (probe_cursor){0});
        work += end.probes;
        /* With the hash of a present key, it is most likely that key. */
        misses += end.comparisons == 0;
        probes += end.comparisons == 0 ? end.probes : 0;
    }
    return (double)probes / (double)MAX(misses, 1);
}

probe_summary table_model_probes(const table_model *model) {
    probe_summary sums = {0};
    for (size_t i = 0; i < model->slots; i++) {
        if (model->table[i].probes != 0)
            tally(&sums, model->table[i].probes);
        sums.most = MAX(sums.most, model->table[i].probes);
    }
    sums.miss_mean = mean_miss_probes(model, MISS_SAMPLES, &(wl_random){1});
    return averaged(sums, model->used);
}

probe_summary table_model_random_probes(const table_model *model) {
    size_t slots = MIN(model->slots, RANDOM_SAMPLE_SLOTS);
    size_t used = MAX(model->used / (model->slots / slots), 1), sampled = 0;
    g_autofree model_slot *table = g_new(model_slot, slots);
    wl_random random = {1}, absent = {2};
    probe_summary sums = {0};
    for (; sampled < RANDOM_SAMPLE_KEYS; sampled += used) {
        memset(table, 0, slots * sizeof *table);
        for (size_t i = 0; i < used; i++) {
            model_slot entry = {.hash = wl_random_next(&random)};
            tally(&sums, place(model->kind, table, slots - 1, entry, &(probe_cursor){0}));
        }
        sums.miss_mean +=
            (double)used *
            mean_miss_probes(&(table_model){.kind = model->kind, .table = table, .slots = slots},
                             MIN(used, MISS_SAMPLES), &absent);
    }
    sums.miss_mean /= (double)sampled;
    return averaged(sums, sampled);
}
