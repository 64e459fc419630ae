/* The language that both object models are driven in. A line is an operation's name and its
 * arguments: r7 is a register, -3 a number, _ a number left out, and 'a%20b percent-encoded data.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { REGISTER_COUNT = 64, MAX_OPERANDS = 32, MAX_NUMBERS = 3 };
#define NUMBER_OMITTED INT64_MIN

typedef enum {
#define OPERATION(id, name, signature) OP_##id,
#include "operations.inc"
#undef OPERATION
    OPERATION_COUNT
} operation;

typedef struct {
    const char *name, *signature;
} operation_form;

extern const operation_form operation_forms[OPERATION_COUNT];

typedef struct {
    operation op;
    /* The register for the result, or -1. */
    int target;
    size_t operand_count;
    int sources[MAX_OPERANDS];
    /* The signature's letter for each operand. */
    char wanted[MAX_OPERANDS];
    /* What the source registers hold, borrowed; the machine fills this in. */
    void *operands[MAX_OPERANDS];
    int64_t numbers[MAX_NUMBERS];
    /* Owned, aligned for any type, and followed by a NUL; NULL if the operation takes none. */
    char *data;
    size_t size;
    /* The two models' use of memory is known to differ here; see docs/fidelity.md. */
    bool own_temporaries;
} instruction;

/* False if the line is malformed. Either way the caller frees `data`. */
bool instruction_parse(const char *line, instruction *parsed);

static inline double double_from_bits(int64_t bits) {
    union {
        int64_t bits;
        double value;
    } number = {bits};
    return number.value;
}
