/* None, True and False. */
#include <oc/int.h>

static oc_status none_hash(oc_runtime *rt, oc_object *self, oc_hash *hash) {
    (void)rt;
    (void)self;
    /* The constant of CPython's none_hash. */
    *hash = 0xFCA86420;
    return OC_OK;
}

static oc_status none_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    (void)self;
    return oc_text_append_string(rt, text, "None");
}

const oc_type oc_none_type = {.name = "NoneType", .hash = none_hash, .repr = none_repr};

oc_object oc_none_object = OC_STATIC_HEAD(&oc_none_type);

static oc_status bool_hash(oc_runtime *rt, oc_object *self, oc_hash *hash) {
    return oc_int_type.hash(rt, self, hash);
}

static oc_status bool_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                              bool *result) {
    return oc_int_type.compare(rt, self, other, op, result);
}

static oc_status bool_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    return oc_text_append_string(rt, text, self == oc_bool(true) ? "True" : "False");
}

static size_t bool_size_of(const oc_object *self) {
    return oc_int_type.size_of(self);
}

const oc_type oc_bool_type = {
    .name = "bool",
    .base = &oc_int_type,
    .flags = OC_TYPE_INT,
    .hash = bool_hash,
    .compare = bool_compare,
    .repr = bool_repr,
    .size_of = bool_size_of,
};

oc_int oc_false_object = {OC_STATIC_HEAD(&oc_bool_type), OC_INT_ZERO, {0}};
oc_int oc_true_object = {OC_STATIC_HEAD(&oc_bool_type), 1 << OC_INT_COUNT_SHIFT, {1}};
