/* What the scalar types have in common. */
#pragma once

#include <oc/object.h>

/* Ints and floats hash to their value modulo this prime, so that equal numbers hash alike. */
#define OC_HASH_BITS 61
#define OC_HASH_MODULUS ((UINT64_C(1) << OC_HASH_BITS) - 1)

/* residue * 2^bits modulo the prime, for 0 to 60 bits. */
static inline uint64_t oc_residue_shift(uint64_t residue, unsigned bits) {
    return (residue << bits & OC_HASH_MODULUS) | residue >> (OC_HASH_BITS - bits);
}

static inline oc_hash oc_residue_hash(uint64_t residue, bool negative) {
    oc_hash hash = negative ? -(oc_hash)residue : (oc_hash)residue;
    return hash == OC_HASH_UNSET ? -2 : hash;
}

/* The magnitude of a finite double is mantissa * 2^exponent. */
typedef struct oc_float_parts {
    uint64_t mantissa;
    int exponent;
} oc_float_parts;

static inline oc_float_parts oc_float_split(double value) {
    union {
        double value;
        uint64_t bits;
    } number = {value};
    uint64_t hidden_bit = UINT64_C(1) << 52, fraction = number.bits & (hidden_bit - 1);
    int biased = (int)(number.bits >> 52 & 0x7ff);
    return biased == 0 ? (oc_float_parts){fraction, -1074}
                       : (oc_float_parts){fraction | hidden_bit, biased - 1075};
}

/* Initialisers for the tables of static objects: ITEM(first), ITEM(first + 1) and so on. */
#define OC_EACH_4(ITEM, first) ITEM(first), ITEM((first) + 1), ITEM((first) + 2), ITEM((first) + 3)
#define OC_EACH_16(ITEM, first)                                                                    \
    OC_EACH_4(ITEM, first), OC_EACH_4(ITEM, (first) + 4), OC_EACH_4(ITEM, (first) + 8),            \
        OC_EACH_4(ITEM, (first) + 12)
#define OC_EACH_64(ITEM, first)                                                                    \
    OC_EACH_16(ITEM, first), OC_EACH_16(ITEM, (first) + 16), OC_EACH_16(ITEM, (first) + 32),       \
        OC_EACH_16(ITEM, (first) + 48)
#define OC_EACH_128(ITEM, first) OC_EACH_64(ITEM, first), OC_EACH_64(ITEM, (first) + 64)
