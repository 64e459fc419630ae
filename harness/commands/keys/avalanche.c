#include "avalanche.h"

#include "json_file.h"
#include "support/random.h"

#include <math.h>

enum { SAMPLES = 1000, WORDS = 2, WORD_BITS = 64, INT_BITS = 60 };

typedef struct {
    const oc_hash_function *hash;
    bool of_tuples;
    int input_bits;
    /* By word, input bit and bit of the hash. */
    uint16_t flips[WORDS][WORD_BITS][WORD_BITS];
} experiment;

static uint64_t hash_words(const experiment *self, const uint64_t words[WORDS]) {
    static const uint64_t key_of_seed_0[2] = {0};
    return (uint64_t)(self->of_tuples
                          ? self->hash->tuple((const int64_t *)words, WORDS)
                          : self->hash->bytes(words, WORDS * sizeof *words, key_of_seed_0));
}

static void count_flips(experiment *self, uint64_t words[WORDS]) {
    uint64_t before = hash_words(self, words);
    for (int word = 0; word < WORDS; word++) {
        for (int bit = 0; bit < self->input_bits; bit++) {
            words[word] ^= UINT64_C(1) << bit;
            uint64_t change = before ^ hash_words(self, words);
            words[word] ^= UINT64_C(1) << bit;
            for (; change != 0; change &= change - 1)
                self->flips[word][bit][__builtin_ctzll(change)]++;
        }
    }
}

static json_object *rounded(double share) {
    return json_number_new(round(1000 * share) / 1000);
}

/* Over `inputs` bits of a word from `input`, and `outputs` bits of the hash from `output`. */
static json_object *share_flipped(const experiment *self, int word, int input, int inputs,
                                  int output, int outputs) {
    double flips = 0;
    for (int from = input; from < input + inputs; from++)
        for (int to = output; to < output + outputs; to++)
            flips += self->flips[word][from][to];
    return rounded(flips / (inputs * outputs * SAMPLES));
}

static json_object *by_input_bit(const experiment *self, int word) {
    json_object *shares = json_object_new_array();
    for (int bit = 0; bit < self->input_bits; bit++)
        json_object_array_add(shares, share_flipped(self, word, bit, 1, 0, WORD_BITS));
    return shares;
}

static json_object *by_bytes(const experiment *self) {
    json_object *rows = json_object_new_array();
    for (int input = 0; input < self->input_bits; input += 8) {
        json_object *row = json_object_new_array();
        for (int output = 0; output < WORD_BITS; output += 8)
            json_object_array_add(row, share_flipped(self, WORDS - 1, input,
                                                     MIN(8, self->input_bits - input), output, 8));
        json_object_array_add(rows, row);
    }
    return rows;
}

static double mean_bias(const experiment *self) {
    double sum = 0;
    for (int word = 0; word < WORDS; word++)
        for (int from = 0; from < self->input_bits; from++)
            for (int to = 0; to < WORD_BITS; to++)
                sum += fabs(2.0 * self->flips[word][from][to] / SAMPLES - 1);
    return sum / (WORDS * self->input_bits * WORD_BITS);
}

static json_object *measure(experiment *self) {
    wl_random random = {1};
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t words[WORDS];
        for (int word = 0; word < WORDS; word++)
            words[word] = wl_random_next(&random) >> (WORD_BITS - self->input_bits);
        count_flips(self, words);
    }
    json_object *result = json_object_new_object();
    json_object_object_add(result, "samples", json_object_new_int(SAMPLES));
    json_object_object_add(result, "bias", rounded(mean_bias(self)));
    json_object_object_add(result, "first_item", by_input_bit(self, 0));
    json_object_object_add(result, "last_item", by_input_bit(self, WORDS - 1));
    json_object_object_add(result, "matrix", by_bytes(self));
    return result;
}

json_object *avalanche_of_tuples(const oc_hash_function *hash) {
    return measure(&(experiment){.hash = hash, .of_tuples = true, .input_bits = INT_BITS});
}

json_object *avalanche_of_bytes(const oc_hash_function *hash) {
    return measure(&(experiment){.hash = hash, .input_bits = WORD_BITS});
}

double avalanche_least_bias(double samples) {
    /* The mean of the absolute value of a normal variable. */
    return sqrt(2 / (G_PI * samples));
}
