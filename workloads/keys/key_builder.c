#include "key_builder.h"

#include "hash_tally.h"

static bool members_are_spread(key_builder *builder, wl_object *const *members, size_t count) {
    hash_tally tally;
    bool fine = hash_tally_open(&tally, count);
    for (size_t i = 0; fine && i < count; i++) {
        int64_t hash = wl_hash(builder->env, members[i]);
        builder->crowded = ++*hash_tally_count(&tally, hash) > KEYS_MAX_COLLIDING_MEMBERS;
        fine = hash != -1 && !builder->crowded;
    }
    hash_tally_close(&tally);
    return fine;
}

static wl_object *make_frozenset(key_builder *builder, const key_step *step, wl_object **members) {
    wl_env *env = builder->env;
    if (builder->guarded && step->count > KEYS_MAX_COLLIDING_MEMBERS &&
        !members_are_spread(builder, members, step->count))
        return NULL;

    bool through_set = step->kind == KEY_FROZENSET_OF_SET;
    wl_object *filled = through_set ? wl_set_new(env) : wl_frozenset_new(env);
    if (filled == NULL)
        return NULL;
    for (size_t i = 0; i < step->count; i++) {
        if (!wl_set_add(env, filled, members[i])) {
            wl_decref(env, filled);
            return NULL;
        }
    }
    wl_object *frozenset = filled;
    if (through_set) {
        frozenset = wl_frozenset_from_iterable(env, filled);
        wl_decref(env, filled);
    }
    if (frozenset != NULL)
        wl_clear_all(env, members, step->count);
    return frozenset;
}

static wl_object *make_tuple(wl_env *env, wl_object **items, size_t length) {
    wl_object *tuple = wl_tuple_new(env, length);
    for (size_t i = 0; tuple != NULL && i < length; i++)
        wl_tuple_fill(tuple, i, items[i]);
    return tuple;
}

/* On success a container has taken over its `items`. */
static wl_object *make(key_builder *builder, const key_step *step, wl_object **items) {
    wl_env *env = builder->env;
    switch (step->kind) {
    case KEY_FALSE:
    case KEY_TRUE:
        return wl_bool(env, step->kind == KEY_TRUE);
    case KEY_INT32:
    case KEY_INT64:
        return wl_int_new(env, step->integer);
    case KEY_FLOAT:
        return wl_float_new(env, step->real);
    case KEY_TUPLE:
        return make_tuple(env, items, step->count);
    case KEY_FROZENSET_OF_SET:
    case KEY_FROZENSET_OF_ITEMS:
        return make_frozenset(builder, step, items);
    case KEY_BYTES:
        return wl_bytes_new(env, step->units, step->count);
    case KEY_STR1:
    case KEY_STR2:
    case KEY_STR4:
        return wl_str_from_units(env, key_unit_bytes(step->kind), step->units, step->count);
    case KEY_BIG_POSITIVE:
    case KEY_BIG_NEGATIVE:
        return wl_int_from_digits(env, step->kind == KEY_BIG_NEGATIVE, step->units, step->count);
    default:
        return wl_none(env);
    }
}

wl_object *key_build(key_builder *builder, const keys_file *file, size_t index) {
    const unsigned char *code = keys_file_code(file, index);
    wl_object **top = builder->stack;
    for (;;) {
        key_step step;
        code = key_next_step(code, &step);
        if (step.kind == KEY_END)
            return builder->stack[0];
        wl_object **items = top - key_step_takes(&step);
        wl_object *object = make(builder, &step, items);
        if (object == NULL)
            break;
        *items = object;
        top = items + 1;
        if (builder->observe != NULL && !builder->observe(builder->observer, &step, object))
            break;
    }
    wl_clear_all(builder->env, builder->stack, (size_t)(top - builder->stack));
    return NULL;
}
