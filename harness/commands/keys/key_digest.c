#include "key_digest.h"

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

static uint64_t leaf_value(oc_runtime *rt, oc_object *leaf) {
    if (oc_is_int(leaf))
        return int_digest((const oc_int *)leaf);
    if (oc_is_float(leaf))
        return float_digest(oc_float_value(leaf));
    return combine(oc_is_str(leaf) ? SALT_STR : SALT_OTHER, key_hash(rt, leaf));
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

uint64_t key_value_digest(oc_runtime *rt, oc_object *key) {
    return digest_of(rt, key, leaf_value);
}

uint64_t key_items_digest(oc_runtime *rt, oc_object *key) {
    return digest_of(rt, key, key_hash);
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

hash_fault key_mixer_at_fault(oc_runtime *rt, oc_object *first, oc_object *second) {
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
