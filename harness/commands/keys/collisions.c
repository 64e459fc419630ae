/* Keys that share a hash get a second opinion from digests, whose mixer has no structure to
 * exploit. */
#include "collisions.h"

#include "hash_tally.h"

#include <math.h>

/* The largest prime below 2^64. Python reduces numbers by another, 2^61 - 1. */
#define MODULUS UINT64_C(0xFFFFFFFFFFFFFFC5)
#define MANTISSA_BITS 53

enum { SALT_NUMBER = 1, SALT_FRACTION, SALT_STR, SALT_OTHER, SALT_TUPLE, SALT_FROZENSET };

typedef uint64_t (*leaf_digest)(oc_runtime *rt, oc_object *leaf);

static uint64_t combine(uint64_t digest, uint64_t value) {
    return scramble(scramble(digest) + value);
}

static uint64_t shift_in(uint64_t residue, unsigned bits, uint64_t low) {
    return (uint64_t)((((unsigned __int128)residue << bits) + low) % MODULUS);
}

static uint64_t whole_number_digest(uint64_t residue, bool negative) {
    return combine(combine(SALT_NUMBER, negative), residue);
}

static uint64_t int_digest(const oc_int *number) {
    const oc_digit *digits = number->digits;
    uint64_t residue = 0;
    for (size_t i = number->tag >> OC_INT_COUNT_SHIFT; i-- > 0;)
        residue = shift_in(residue, OC_DIGIT_BITS, digits[i]);
    return whole_number_digest(residue, (number->tag & OC_INT_SIGN_MASK) == OC_INT_NEGATIVE);
}

static uint64_t float_digest(double value) {
    if (!isfinite(value) || value != floor(value))
        return combine(SALT_FRACTION, wl_bits_of(value));
    int exponent;
    frexp(value, &exponent);
    int shift = MAX(exponent - MANTISSA_BITS, 0);
    uint64_t residue = (uint64_t)ldexp(fabs(value), -shift);
    for (; shift > 0; shift -= 64)
        residue = shift_in(residue, (unsigned)MIN(shift, 64), 0);
    return whole_number_digest(residue, value < 0);
}

/* Text goes through SipHash, since the str hash under study may be a weak one. */
static uint64_t leaf_hash(oc_runtime *rt, oc_object *leaf) {
    static const oc_config usual = {0};
    static const uint64_t key[2] = {SALT_STR, SALT_OTHER};
    bool is_str = oc_is_str(leaf);
    size_t size = is_str              ? oc_str_length(leaf) * oc_str_width(leaf)
                  : oc_is_bytes(leaf) ? oc_bytes_length(leaf)
                                      : 0;
    if (size == 0)
        return key_hash(rt, leaf);
    return (uint64_t)oc_config_str_hash(&usual)->bytes(
        is_str ? oc_str_units(leaf) : oc_bytes_data(leaf), size, key);
}

static uint64_t leaf_value(oc_runtime *rt, oc_object *leaf) {
    if (oc_is_int(leaf))
        return int_digest((const oc_int *)leaf);
    if (oc_is_float(leaf))
        return float_digest(oc_float_value(leaf));
    return combine(oc_is_str(leaf) ? SALT_STR : SALT_OTHER, leaf_hash(rt, leaf));
}

static uint64_t digest_of(oc_runtime *rt, oc_object *key, leaf_digest of_leaf) {
    if (oc_is_tuple(key)) {
        uint64_t digest = SALT_TUPLE;
        for (size_t i = 0; i < oc_tuple_length(key); i++)
            digest = combine(digest, digest_of(rt, oc_tuple_item(key, i), of_leaf));
        return scramble(digest);
    }
    if (oc_is_any_set(key)) {
        uint64_t sum = 0;
        size_t position = 0;
        for (oc_object *member; (member = oc_set_next(key, &position)) != NULL;)
            sum += scramble(digest_of(rt, member, of_leaf));
        return combine(SALT_FROZENSET, sum);
    }
    return of_leaf(rt, key);
}

/* The same for equal keys, such as 1, 1.0 and True, and all but surely different for others. */
static uint64_t key_value_digest(oc_runtime *rt, oc_object *key) {
    return digest_of(rt, key, leaf_value);
}

/* What perfect hashes of tuples, frozensets and text would make of the real hashes of the key's
 * numbers. When two keys agree here too, no choice of hash could have told them apart. */
static uint64_t key_items_digest(oc_runtime *rt, oc_object *key) {
    return digest_of(rt, key, leaf_hash);
}

typedef struct {
    uint64_t hash, digest;
    oc_object *object;
} part;

static int compare_parts(gconstpointer left, gconstpointer right) {
    const part *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->digest > b->digest) - (a->digest < b->digest);
}

static void add_part(oc_runtime *rt, GArray *parts, oc_object *object) {
    part entry = {key_hash(rt, object), key_items_digest(rt, object), object};
    g_array_append_val(parts, entry);
}

/* A tuple's items in order, or a frozenset's members in an order that pairs them up. */
static GArray *parts_of(oc_runtime *rt, oc_object *container) {
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(part));
    if (oc_is_tuple(container)) {
        for (size_t i = 0; i < oc_tuple_length(container); i++)
            add_part(rt, parts, oc_tuple_item(container, i));
        return parts;
    }
    size_t position = 0;
    for (oc_object *member; (member = oc_set_next(container, &position)) != NULL;)
        add_part(rt, parts, member);
    g_array_sort(parts, compare_parts);
    return parts;
}

static bool is_container(const oc_object *object) {
    return oc_is_tuple(object) || oc_is_any_set(object);
}

/* For two keys with one hash but different items digests: the hash that lost the difference. */
static hash_fault key_mixer_at_fault(oc_runtime *rt, oc_object *first, oc_object *second) {
    if (!is_container(first) && !is_container(second))
        return FAULT_STR_HASH;
    bool any_tuple = oc_is_tuple(first) || oc_is_tuple(second);
    hash_fault own = any_tuple ? FAULT_TUPLE_MIXER : FAULT_FROZENSET_MIXER;
    if (first->type != second->type)
        return own;
    g_autoptr(GArray) left = parts_of(rt, first);
    g_autoptr(GArray) right = parts_of(rt, second);
    if (left->len != right->len)
        return own;

    /* If this mixer was given the same hashes both times, the difference was lost further in. */
    const part *inner_left = NULL, *inner_right = NULL;
    for (guint i = 0; i < left->len; i++) {
        const part *a = &g_array_index(left, part, i), *b = &g_array_index(right, part, i);
        if (a->hash != b->hash)
            return own;
        if (a->digest != b->digest) {
            inner_left = a;
            inner_right = b;
        }
    }
    return inner_left == NULL ? own
                              : key_mixer_at_fault(rt, inner_left->object, inner_right->object);
}

#define RADIX_BITS 11u

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t hash;
    uint32_t key;
} hashed_key;

/* Stable and linear, by the bits of the hash from `low` up to, but not with, `high`. `spare` is as
 * large as `records`; the two may change places. */
static void radix_sort(hashed_key **records, hashed_key **spare, size_t count, unsigned low,
                       unsigned high) {
    for (unsigned shift = low; shift < high && count > 0; shift += RADIX_BITS) {
        uint64_t mask = (1u << (high - shift < RADIX_BITS ? high - shift : RADIX_BITS)) - 1;
        hashed_key *from = *records, *to = *spare;
        uint32_t next[1u << RADIX_BITS] = {0};
        for (size_t i = 0; i < count; i++)
            next[from[i].hash >> shift & mask]++;
        if (next[from[0].hash >> shift & mask] == count)
            continue;

        uint32_t start = 0;
        for (size_t digit = 0; digit <= mask; digit++) {
            uint32_t size = next[digit];
            next[digit] = start;
            start += size;
        }
        for (size_t i = 0; i < count; i++)
            to[next[from[i].hash >> shift & mask]++] = from[i];
        *records = to;
        *spare = from;
    }
}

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
    objects->out_of_memory |= oc_object_equal(objects->rt, a, b, &equal) != OC_OK;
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

static void record_pile_up(finder *self, const hashed_key *run, size_t count, hash_fault fault) {
    collisions *found = self->found;
    pile_up pile = {.hash = run->hash, .fault = fault};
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
    if (self->objects->file->of_hashes) {
        self->found->by_fault[FAULT_OWN_HASH] += count - 1;
        record_pile_up(self, run, count, FAULT_OWN_HASH);
        return count;
    }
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
        record_pile_up(self, run, count, share_out_blame(self));
    return self->suspects->len;
}

static size_t count_distinct(const hashed_key *sorted, size_t count, uint64_t mask) {
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        distinct += ((sorted[i].hash ^ sorted[i - 1].hash) & mask) != 0;
    return distinct;
}

bool collisions_find(collisions *found, key_objects *objects, const uint64_t *hashes) {
    size_t count = objects->file->count;
    *found = (collisions){.first_equal = g_try_new(uint32_t, count),
                          .pile_of = g_try_new0(uint32_t, count)};
    g_autofree hashed_key *records = g_try_new(hashed_key, count);
    g_autofree hashed_key *spare = g_try_new(hashed_key, count);
    if (found->first_equal == NULL || found->pile_of == NULL || records == NULL || spare == NULL)
        return false;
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
    for (size_t start = 0, end = 1; start < count && !objects->out_of_memory; start = end++) {
        while (end < count && records[end].hash == records[start].hash)
            end++;
        found->distinct_hashes++;
        found->distinct_keys +=
            end - start == 1 ? 1 : examine_run(&self, records + start, end - start);
    }
    return !objects->out_of_memory;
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

hash_fault hash_fault_commonest(const size_t counts[FAULT_COUNT]) {
    hash_fault commonest = FAULT_ITEMS;
    for (hash_fault fault = 0; fault < FAULT_COUNT; fault++)
        if (counts[fault] > counts[commonest])
            commonest = fault;
    return commonest;
}
