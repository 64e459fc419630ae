#include "collisions.h"

#include "key_digest.h"
#include "radix_sort.h"

#include <math.h>

typedef struct {
    uint64_t items_digest, value_digest;
    uint32_t key;
} suspect;

typedef struct {
    collisions *found;
    key_objects *objects;
    /* Of suspect: the keys of the hash in hand. */
    GArray *suspects;
} finder;

static int compare_suspects(gconstpointer left, gconstpointer right) {
    const suspect *a = left, *b = right;
    if (a->items_digest != b->items_digest)
        return a->items_digest < b->items_digest ? -1 : 1;
    if (a->value_digest != b->value_digest)
        return a->value_digest < b->value_digest ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static bool written_alike(const keys_file *file, uint32_t first, uint32_t second) {
    const key_entry *a = keys_file_entry(file, first), *b = keys_file_entry(file, second);
    return !a->holds_nan && a->text_bytes == b->text_bytes &&
           memcmp(keys_file_text(file, first), keys_file_text(file, second), a->text_bytes) == 0;
}

static bool keys_equal(key_objects *objects, uint32_t first, uint32_t second) {
    if (written_alike(objects->file, first, second))
        return true;
    oc_object *a = key_objects_make(objects, first), *b = key_objects_make(objects, second);
    bool equal = false;
    oc_status status = oc_object_equal(objects->rt, a, b, &equal);
    g_assert(status == OC_OK);
    oc_decref(objects->rt, a);
    oc_decref(objects->rt, b);
    return equal;
}

static hash_fault fault_between(key_objects *objects, uint32_t first, uint32_t second) {
    oc_object *a = key_objects_make(objects, first), *b = key_objects_make(objects, second);
    hash_fault fault = key_mixer_at_fault(objects->rt, a, b);
    oc_decref(objects->rt, a);
    oc_decref(objects->rt, b);
    return fault;
}

static void add_suspect(finder *self, uint32_t key) {
    oc_runtime *rt = self->objects->rt;
    oc_object *object = key_objects_make(self->objects, key);
    suspect entry = {key_items_digest(rt, object), key_value_digest(rt, object), key};
    g_array_append_val(self->suspects, entry);
    oc_decref(rt, object);
}

/* Leaves one suspect for each distinct key. Digests bring equal keys together; == has the say. */
static void drop_equal_suspects(finder *self) {
    g_array_sort(self->suspects, compare_suspects);
    suspect *all = (suspect *)(void *)self->suspects->data;
    guint kept = 0;
    for (guint i = 0; i < self->suspects->len; i++) {
        bool is_new = true;
        for (guint j = kept; is_new && j-- > 0 && all[j].value_digest == all[i].value_digest;) {
            is_new = !keys_equal(self->objects, all[j].key, all[i].key);
            if (!is_new)
                self->found->first_equal[all[i].key] = all[j].key;
        }
        if (is_new)
            all[kept++] = all[i];
    }
    g_array_set_size(self->suspects, kept);
}

static void rank_pile_up(collisions *found, const pile_up *pile) {
    size_t place = MIN(found->pile_up_count, PILE_UPS_KEPT);
    found->pile_up_count++;
    for (; place > 0; place--) {
        const pile_up *above = &found->largest[place - 1];
        if (above->size > pile->size ||
            (above->size == pile->size && above->examples[0] < pile->examples[0]))
            break;
        if (place < PILE_UPS_KEPT)
            found->largest[place] = *above;
    }
    if (place < PILE_UPS_KEPT)
        found->largest[place] = *pile;
}

/* Each key after the first is one collision, and is compared with its nearest relative. */
static hash_fault share_out_blame(finder *self) {
    const suspect *all = (const suspect *)(void *)self->suspects->data;
    size_t counts[FAULT_COUNT] = {0};
    for (guint i = 1; i < self->suspects->len; i++)
        counts[all[i].items_digest == all[i - 1].items_digest
                   ? FAULT_ITEMS
                   : fault_between(self->objects, all[i - 1].key, all[i].key)]++;
    for (hash_fault fault = 0; fault < FAULT_COUNT; fault++)
        self->found->by_fault[fault] += counts[fault];
    return hash_fault_commonest(counts);
}

static void record_pile_up(finder *self, const hashed_key *run, size_t count) {
    collisions *found = self->found;
    pile_up pile = {.hash = run->hash, .fault = share_out_blame(self)};
    for (size_t i = 0; i < count; i++) {
        if (found->first_equal[run[i].key] != run[i].key)
            continue;
        found->pile_of[run[i].key] = (uint32_t)found->pile_up_count + 1;
        if (pile.size < PILE_UP_EXAMPLES)
            pile.examples[pile.size] = run[i].key;
        found->colliding_pairs += (double)pile.size++;
    }
    rank_pile_up(found, &pile);
}

/* `run` holds the keys of one hash, in the order of the file. Returns how many are distinct. */
static size_t examine_run(finder *self, const hashed_key *run, size_t count) {
    g_array_set_size(self->suspects, 0);
    for (size_t i = 1; i < count; i++) {
        if (written_alike(self->objects->file, run[0].key, run[i].key))
            self->found->first_equal[run[i].key] = run[0].key;
        else
            add_suspect(self, run[i].key);
    }
    if (self->suspects->len == 0)
        return 1;
    add_suspect(self, run[0].key);
    drop_equal_suspects(self);
    if (self->suspects->len > 1)
        record_pile_up(self, run, count);
    return self->suspects->len;
}

static size_t count_distinct(const hashed_key *sorted, size_t count, uint64_t mask) {
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        distinct += ((sorted[i].hash ^ sorted[i - 1].hash) & mask) != 0;
    return distinct;
}

void collisions_find(collisions *found, key_objects *objects, const uint64_t *hashes) {
    size_t count = objects->file->count;
    *found =
        (collisions){.first_equal = g_new(uint32_t, count), .pile_of = g_new0(uint32_t, count)};
    g_autofree hashed_key *records = g_new(hashed_key, count);
    g_autofree hashed_key *spare = g_new(hashed_key, count);
    for (uint32_t i = 0; i < count; i++) {
        records[i] = (hashed_key){hashes[i], i};
        found->first_equal[i] = i;
    }
    radix_sort(&records, &spare, count, 0, 32);
    found->distinct_low = count_distinct(records, count, UINT32_MAX);
    radix_sort(&records, &spare, count, 32, 64);
    found->distinct_high = count_distinct(records, count, ~(uint64_t)UINT32_MAX);

    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(suspect));
    finder self = {found, objects, suspects};
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && records[end].hash == records[start].hash)
            end++;
        found->distinct_hashes++;
        found->distinct_keys +=
            end - start == 1 ? 1 : examine_run(&self, records + start, end - start);
    }
}

void collisions_clear(collisions *found) {
    g_clear_pointer(&found->first_equal, g_free);
    g_clear_pointer(&found->pile_of, g_free);
}

double collisions_expected(size_t keys, unsigned bits) {
    double n = (double)keys, values = ldexp(1, (int)bits);
    /* The exact form cancels to nothing when values far outnumber keys; pairs then tell it all. */
    if (n < values * 1e-6)
        return n * (n - 1) / 2 / values;
    return n + values * expm1(n * log1p(-1 / values));
}
