/* The flat form of a parsed key: steps in postfix order, so that (1, 'a') is INT, STR, TUPLE of 2,
 * END. It exists only in memory. A step is its kind in one byte, then its operands. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KEY_DIGIT_BITS 30

typedef enum {
    KEY_END,
    KEY_NONE,
    KEY_FALSE,
    KEY_TRUE,
    /* An int32_t, an int64_t or a double follows. */
    KEY_INT32,
    KEY_INT64,
    KEY_FLOAT,
    /* A uint32_t count follows. The step takes that many values. */
    KEY_TUPLE,
    /* frozenset({...}) copies a set, and so gets another table size than frozenset([...]). */
    KEY_FROZENSET_OF_SET,
    KEY_FROZENSET_OF_ITEMS,
    /* A count follows, padding up to the size of a unit, and that many units. */
    KEY_BYTES,
    KEY_STR1,
    KEY_STR2,
    KEY_STR4,
    /* The units are an int's magnitude in base 2^30, lowest digit first. */
    KEY_BIG_POSITIVE,
    KEY_BIG_NEGATIVE,
} key_step_kind;

typedef struct {
    key_step_kind kind;
    uint32_t count;
    int64_t integer;
    double real;
    const void *units;
} key_step;

static inline size_t key_unit_bytes(key_step_kind kind) {
    return kind >= KEY_STR4 ? 4 : kind == KEY_STR2 ? 2 : 1;
}

/* How many waiting values a step puts into its own. */
static inline size_t key_step_takes(const key_step *step) {
    return step->kind >= KEY_TUPLE && step->kind <= KEY_FROZENSET_OF_ITEMS ? step->count : 0;
}

static inline const unsigned char *key_read_operand(const unsigned char *code, void *operand,
                                                    size_t size) {
    memcpy(operand, code, size);
    return code + size;
}

/* Decodes the step at `code` and returns the address of the next. */
static inline const unsigned char *key_next_step(const unsigned char *code, key_step *step) {
    *step = (key_step){.kind = code[0], .units = code};
    code++;
    if (step->kind == KEY_INT32) {
        int32_t narrow;
        code = key_read_operand(code, &narrow, sizeof narrow);
        step->integer = narrow;
    } else if (step->kind == KEY_INT64) {
        code = key_read_operand(code, &step->integer, sizeof step->integer);
    } else if (step->kind == KEY_FLOAT) {
        code = key_read_operand(code, &step->real, sizeof step->real);
    } else if (step->kind >= KEY_TUPLE) {
        code = key_read_operand(code, &step->count, sizeof step->count);
    }
    if (step->kind >= KEY_BYTES) {
        size_t unit_bytes = key_unit_bytes(step->kind);
        code += -(uintptr_t)code & (unit_bytes - 1);
        step->units = code;
        code += step->count * unit_bytes;
    }
    return code;
}
