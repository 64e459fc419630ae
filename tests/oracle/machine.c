#include "machine.h"

#include "ledger.h"
#include "observe.h"
#include "visible.h"

#include <inttypes.h>

enum {
    /* These keep repeated doubling from filling the memory. */
    MAX_FACTOR_DIGITS = 20000,
    MAX_REPEATED_LENGTH = 63,
    /* Beyond these, both models turn to algorithms of their own for large ints. */
    SCHOOL_DIGITS = 70,
    SCHOOL_TEXT = 576,
};

static void *registers[REGISTER_COUNT];
static bool values_only, has_traps, visible_only;
static unsigned allowed;

static void *none(void) {
    outcome result = {0};
    model_execute(&(instruction){.op = OP_CONSTANT, .numbers = {NUMBER_OMITTED}}, &result);
    return result.object;
}

/* Steals `object`. */
static void store(int index, void *object) {
    void *old = registers[index];
    registers[index] = object;
    model_release(old);
}

void machine_open(uint32_t hash_seed) {
    values_only = has_traps = visible_only = false;
    allowed = 0;
    ledger_open();
    model_open(hash_seed, &registers[0]);
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers[i] = none();
}

size_t machine_close(void) {
    for (int i = 0; i < REGISTER_COUNT; i++)
        store(i, none());
    model_close();
    return ledger_close();
}

/* The letters are explained in operations.inc. */
static bool fits(const void *object, char wanted) {
    kind type = model_kind(object);
    switch (wanted) {
    case 'v':
        return type < KIND_DICT_VALUES;
    case 'p':
        return !fits(object, 'e') && observe_is_printable(object);
    case 'w':
        return type != KIND_STR && type != KIND_BYTES;
    case 'e':
        return type >= KIND_TUPLE_ITERATOR;
    case 'i':
        return type == KIND_INT || type == KIND_BOOL;
    case 'm':
        return fits(object, 'i') && observe_length(object) <= MAX_FACTOR_DIGITS;
    case 't':
        return type == KIND_TUPLE || type == KIND_SUBTUPLE;
    case 'u':
        return fits(object, 't') && observe_length(object) <= MAX_REPEATED_LENGTH;
    case 'l':
        return type == KIND_LIST;
    case 's':
        return type == KIND_SET || type == KIND_FROZENSET;
    case 'z':
        return type == KIND_SET;
    case 'd':
        return type == KIND_DICT;
    case 'k':
        return type == KIND_DICT_KEYS || type == KIND_DICT_ITEMS;
    case 'y':
        return fits(object, 'k') || type == KIND_DICT_VALUES;
    case 'r':
        return fits(object, 'y') || type == KIND_DICT;
    case 'q':
        return type == KIND_DICT || type == KIND_DICT_ITEMS ||
               (type >= KIND_TUPLE && type < KIND_DICT && !observe_holds(object, KIND_STR) &&
                !observe_holds(object, KIND_BYTES));
    default:
        return wanted == 'a';
    }
}

/* The size of such a result's block differs too, and shows whenever it is freed. */
static bool makes_large_int(const instruction *step) {
    if (step->op == OP_INT_MULTIPLY || step->op == OP_INT_DIVMOD)
        return MIN(observe_length(step->operands[0]), observe_length(step->operands[1])) >
               SCHOOL_DIGITS;
    return step->op == OP_INT_FROM_TEXT && step->size > SCHOOL_TEXT;
}

static bool is_float_and_long_int(const void *a, const void *b) {
    return model_kind(a) == KIND_FLOAT && model_kind(b) == KIND_INT && observe_length(b) > 1;
}

/* CPython turns a pair that is no tuple or list into a list, and objcore into a tuple. */
static bool holds_unusual_pairs(const void *source) {
    for (kind type = KIND_SUBTUPLE; !fits(source, 'r') && type < KIND_COUNT; type++) {
        if (type != KIND_LIST && observe_holds(source, type))
            return true;
    }
    return false;
}

static bool has_own_temporaries(const instruction *step) {
    switch (step->op) {
    case OP_REPR:
    case OP_SIZEOF:
    case OP_INT_FROM_DIGITS:
        return true;
    case OP_STR_FROM_UTF8:
        for (size_t i = 0; i < step->size; i++) {
            if (step->data[i] & 0x80)
                return true;
        }
        return false;
    case OP_COMPARE:
        return is_float_and_long_int(step->operands[0], step->operands[1]) ||
               is_float_and_long_int(step->operands[1], step->operands[0]);
    case OP_SET_CONTAINS:
    case OP_SET_DISCARD:
    case OP_SET_REMOVE:
        return model_kind(step->operands[1]) == KIND_SET;
    case OP_DICT_CALL:
    case OP_DICT_UPDATE:
        return holds_unusual_pairs(step->operands[step->operand_count - 1]);
    case OP_SET_CONTAINS_BATCH:
        return observe_holds(step->operands[1], KIND_SET);
    default:
        return false;
    }
}

/* Appends many new objects to a list, to reach sizes that single steps would take too long to. */
static void fill_list(const instruction *step, outcome *result) {
    instruction make = {.op = OP_INT_FROM_I64};
    if (step->op == OP_LIST_ADD_TUPLES) {
        make.op = OP_TUPLE_PACK;
        for (size_t i = 1; i < step->operand_count; i++)
            make.operands[make.operand_count++] = step->operands[i];
    }
    for (int64_t i = 0; i < step->numbers[0]; i++) {
        outcome item = {0};
        make.numbers[0] = step->numbers[1] + i * step->numbers[2];
        model_execute(&make, &item);
        instruction append = {.op = OP_LIST_APPEND, .operands = {step->operands[0], item.object}};
        model_execute(&append, result);
        model_release(item.object);
        model_poll();
    }
}

static void run(const instruction *step, GString *observation) {
    g_autoptr(GString) text = g_string_new("");
    outcome result = {.text = text};
    ledger_forget();
    if (step->op == OP_LIST_ADD_INTS || step->op == OP_LIST_ADD_TUPLES)
        fill_list(step, &result);
    else if (step->op != OP_VALUES_ONLY && step->op != OP_VISIBLE_ONLY)
        model_execute(step, &result);
    if (result.object != NULL)
        store(step->target, result.object);
    /* Python leaves the order after a failed sort undefined. */
    if (step->op == OP_LIST_SORT && result.error != NULL)
        model_execute(&(instruction){.op = OP_LIST_CLEAR,
                                     .operand_count = 1,
                                     .operands = {step->operands[0]}},
                      &(outcome){0});
    /* CPython builds an exception where objcore returns a status. */
    bool comparable = result.error == NULL && !step->own_temporaries;
    if (!comparable)
        model_settle();
    model_poll();

    if (visible_only) {
        visible_describe(observation, step, &result, registers, allowed);
        return;
    }
    if (result.error != NULL)
        g_string_append(observation, result.error);
    else if (step->op == OP_REPR)
        observe_text(observation, text);
    else if (result.object != NULL)
        observe_object(g_string_append_c(observation, '='), result.object);
    else
        g_string_append_printf(observation, "%" PRId64, result.number);
    g_string_append(observation, " |");
    /* The items of a new container are in its digest already. */
    for (size_t i = 0;
         i < step->operand_count && (step->operand_count <= 2 || step->wanted[0] == 'd'); i++)
        observe_object(observation, registers[step->sources[i]]);
    if (has_traps)
        observe_object(observation, registers[0]);
    if (comparable) {
        observe_heap(g_string_append(observation, " |"), model_heap());
        observe_text(observation, ledger_calls());
    }
}

step_result machine_step(const char *line, GString *observation) {
    instruction step;
    step_result result = instruction_parse(line, &step) ? STEP_DONE : STEP_MALFORMED;
    for (size_t i = 0; result == STEP_DONE && i < step.operand_count; i++) {
        step.operands[i] = registers[step.sources[i]];
        if (!fits(step.operands[i], step.wanted[i]))
            result = STEP_UNFIT;
    }
    if (result == STEP_DONE && visible_may_differ(&step, allowed))
        result = STEP_UNFIT;
    g_string_truncate(observation, 0);
    if (result == STEP_DONE) {
        visible_only |= step.op == OP_VISIBLE_ONLY;
        allowed |= step.op == OP_VISIBLE_ONLY ? (unsigned)step.numbers[0] : 0;
        values_only |= step.op == OP_VALUES_ONLY || makes_large_int(&step);
        has_traps |= step.op == OP_TRAP;
        step.own_temporaries = values_only || has_own_temporaries(&step);
        run(&step, observation);
    }
    g_free(step.data);
    return result;
}
