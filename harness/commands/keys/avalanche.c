#include "avalanche.h"

#include "json_file.h"
#include "key_objects.h"

#include <math.h>

enum { INPUT_BITS = 60, BYTES = 8 };

typedef struct {
    /* By item, input bit and byte of the hash. */
    unsigned flips[2][INPUT_BITS][BYTES];
} flip_counts;

static uint64_t hash_pair(oc_runtime *rt, const uint64_t values[2]) {
    oc_object *items[] = {oc_int_from_i64(rt, (int64_t)values[0]),
                          oc_int_from_i64(rt, (int64_t)values[1])};
    oc_object *pair = items[0] && items[1] ? oc_tuple_from_array_steal(rt, items, 2) : NULL;
    if (pair == NULL)
        g_error("out of memory");
    uint64_t hash = key_hash(rt, pair);
    oc_decref(rt, pair);
    return hash;
}

static void count_flips(oc_runtime *rt, uint64_t values[2], flip_counts *counts) {
    uint64_t before = hash_pair(rt, values);
    for (int item = 0; item < 2; item++) {
        for (int bit = 0; bit < INPUT_BITS; bit++) {
            values[item] ^= UINT64_C(1) << bit;
            uint64_t change = before ^ hash_pair(rt, values);
            values[item] ^= UINT64_C(1) << bit;
            for (int byte = 0; byte < BYTES; byte++)
                counts->flips[item][bit][byte] += __builtin_popcountll(change >> 8 * byte & 0xFF);
        }
    }
}

static void append_share(json_object *array, double flips, double chances) {
    json_object_array_add(array, json_number_new(round(1000 * flips / chances) / 1000));
}

static json_object *by_input_bit(const flip_counts *counts, int item, unsigned samples) {
    json_object *shares = json_object_new_array();
    for (int bit = 0; bit < INPUT_BITS; bit++) {
        double flips = 0;
        for (int byte = 0; byte < BYTES; byte++)
            flips += counts->flips[item][bit][byte];
        append_share(shares, flips, 64.0 * samples);
    }
    return shares;
}

static json_object *by_bytes(const flip_counts *counts, unsigned samples) {
    json_object *rows = json_object_new_array();
    for (int first = 0; first < INPUT_BITS; first += 8) {
        int bits = MIN(8, INPUT_BITS - first);
        json_object *row = json_object_new_array();
        for (int byte = 0; byte < BYTES; byte++) {
            double flips = 0;
            for (int bit = first; bit < first + bits; bit++)
                flips += counts->flips[1][bit][byte];
            append_share(row, flips, 8.0 * bits * samples);
        }
        json_object_array_add(rows, row);
    }
    return rows;
}

json_object *avalanche_measure(const oc_config *config, unsigned samples) {
    oc_runtime *rt = key_runtime_new(config);
    wl_random random = {1};
    flip_counts counts = {0};
    for (unsigned i = 0; i < samples; i++) {
        uint64_t values[2];
        for (int item = 0; item < 2; item++)
            values[item] = wl_random_next(&random) >> (64 - INPUT_BITS);
        count_flips(rt, values, &counts);
    }
    oc_runtime_free(rt);

    json_object *result = json_object_new_object();
    json_object_object_add(result, "samples", json_object_new_int64(samples));
    json_object_object_add(result, "first_item", by_input_bit(&counts, 0, samples));
    json_object_object_add(result, "last_item", by_input_bit(&counts, 1, samples));
    json_object_object_add(result, "matrix", by_bytes(&counts, samples));
    return result;
}
