#include "key_shape.h"

#include "hash_tally.h"

enum { SHAPE_NONE = 1, SHAPE_NUMBER, SHAPE_STR, SHAPE_BYTES, SHAPE_TUPLE };

static uint64_t tuple_shape(const uint64_t *items, size_t length) {
    while (length > 1 && items[length - 1] == items[length - 2])
        length--;
    uint64_t shape = SHAPE_TUPLE;
    for (size_t i = 0; i < length; i++)
        shape = scramble(scramble(shape) + items[i]);
    return shape;
}

uint64_t key_shape(const keys_file *file, size_t index, uint64_t *stack) {
    if (keys_file_entry(file, index)->holds_nan)
        return KEY_SHAPE_UNORDERED;
    const unsigned char *code = keys_file_code(file, index);
    for (uint64_t *top = stack;; top++) {
        key_step step;
        code = key_next_step(code, &step);
        switch (step.kind) {
        case KEY_END:
            /* Within a tuple None does no harm: it only ever meets None, and equals it. */
            return stack[0] == SHAPE_NONE ? KEY_SHAPE_UNORDERED : stack[0];
        case KEY_FROZENSET_OF_SET:
        case KEY_FROZENSET_OF_ITEMS:
            return KEY_SHAPE_UNORDERED;
        case KEY_TUPLE:
            top -= step.count;
            *top = tuple_shape(top, step.count);
            break;
        case KEY_NONE:
            *top = SHAPE_NONE;
            break;
        case KEY_BYTES:
            *top = SHAPE_BYTES;
            break;
        case KEY_STR1:
        case KEY_STR2:
        case KEY_STR4:
            *top = SHAPE_STR;
            break;
        default:
            *top = SHAPE_NUMBER;
        }
    }
}
