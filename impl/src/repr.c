/* Printing any object, and the containers. */
#include "containers.h"
#include "iterators.h"
#include "memory.h"
#include "recursion.h"

#include <oc/dict.h>
#include <oc/list.h>
#include <oc/set.h>
#include <oc/tuple.h>

#include <stdio.h>

/* A container that is being printed. */
struct oc_repr_frame {
    oc_object *container;
    struct oc_repr_frame *outer;
};

/* How a kind of container is written. */
typedef struct notation {
    const char *open, *close, *close_single, *empty, *repeated;
    /* The next item, borrowed, or NULL. Start `position` at 0. */
    oc_object *(*next)(const oc_object *container, size_t *position);
} notation;

static OC_NOINLINE oc_status default_repr(oc_runtime *rt, oc_object *object, oc_text *text) {
    char address[40];
    snprintf(address, sizeof address, " object at %p>", (void *)object);
    if (oc_text_append_string(rt, text, "<") != OC_OK ||
        oc_text_append_string(rt, text, object->type->name) != OC_OK)
        return OC_NO_MEMORY;
    return oc_text_append_string(rt, text, address);
}

oc_status oc_object_repr(oc_runtime *rt, oc_object *object, oc_text *text) {
    if (!oc_recursion_enter(rt))
        return OC_RECURSION_ERROR;
    size_t start = text->length;
    oc_status status = object->type->repr != NULL ? object->type->repr(rt, object, text)
                                                  : default_repr(rt, object, text);
    oc_recursion_leave(rt);
    if (status != OC_OK)
        oc_text_resize(text, start);
    return status;
}

/* Notes that a container is being printed; false if it already is. After true, call `leave`. */
static bool enter(oc_text *text, oc_object *container, struct oc_repr_frame *frame) {
    /* Met inside itself, a container has three references at least: one from what holds it, and
     * the two that its frame takes. Sparing the others the search keeps a deep nest linear. */
    if (container->refcount > 2)
        for (const struct oc_repr_frame *open = text->open_containers; open != NULL;
             open = open->outer)
            if (open->container == container)
                return false;
    *frame = (struct oc_repr_frame){container, text->open_containers};
    text->open_containers = frame;
    oc_incref(oc_incref(container));
    return true;
}

static void leave(oc_runtime *rt, oc_text *text, const struct oc_repr_frame *frame) {
    text->open_containers = frame->outer;
    oc_decref(rt, frame->container);
    oc_decref(rt, frame->container);
}

static oc_status print_after(oc_runtime *rt, const char *prefix, oc_object *item, oc_text *text) {
    oc_status status = oc_text_append_string(rt, text, prefix);
    return status == OC_OK ? oc_object_repr(rt, item, text) : status;
}

static oc_status print_container(oc_runtime *rt, oc_object *container, oc_text *text,
                                 const notation *form) {
    size_t position = 0, count = 0;
    oc_object *item = form->next(container, &position);
    if (item == NULL)
        return oc_text_append_string(rt, text, form->empty);
    struct oc_repr_frame frame;
    if (!enter(text, container, &frame))
        return oc_text_append_string(rt, text, form->repeated);
    oc_status status = OC_OK;
    for (; status == OC_OK && item != NULL; item = form->next(container, &position)) {
        status = print_after(rt, count++ == 0 ? form->open : ", ", oc_incref(item), text);
        oc_decref(rt, item);
    }
    leave(rt, text, &frame);
    if (status != OC_OK)
        return status;
    return oc_text_append_string(rt, text, count == 1 ? form->close_single : form->close);
}

static oc_object *next_in_tuple(const oc_object *tuple, size_t *position) {
    return *position < oc_tuple_length(tuple) ? oc_tuple_item(tuple, (*position)++) : NULL;
}

static oc_object *next_in_list(const oc_object *list, size_t *position) {
    return *position < oc_list_length(list) ? oc_list_item(list, (*position)++) : NULL;
}

static oc_object *next_in_set(const oc_object *set, size_t *position) {
    return oc_set_next(set, position);
}

oc_status oc_tuple_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    static const notation form = {"(", ")", ",)", "()", "(...)", next_in_tuple};
    return print_container(rt, self, text, &form);
}

oc_status oc_list_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    static const notation form = {"[", "]", "]", "[]", "[...]", next_in_list};
    return print_container(rt, self, text, &form);
}

oc_status oc_set_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    static const notation plain = {"{", "}", "}", "set()", "set(...)", next_in_set};
    static const notation frozen = {"frozenset({",    "})",       "})", "frozenset()",
                                    "frozenset(...)", next_in_set};
    return print_container(rt, self, text, self->type->flags & OC_TYPE_SET ? &plain : &frozen);
}

oc_status oc_dict_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    struct oc_repr_frame frame;
    if (!enter(text, self, &frame))
        return oc_text_append_string(rt, text, "{...}");
    oc_status status = oc_text_append_string(rt, text, "{");
    oc_dict_item item;
    for (size_t at = 0, count = 0; status == OC_OK && oc_dict_next(self, &at, &item); count++) {
        oc_incref(item.value);
        status = print_after(rt, count == 0 ? "" : ", ", oc_incref(item.key), text);
        if (status == OC_OK)
            status = print_after(rt, ": ", item.value, text);
        oc_decref(rt, item.key);
        oc_decref(rt, item.value);
    }
    leave(rt, text, &frame);
    return status == OC_OK ? oc_text_append_string(rt, text, "}") : status;
}

static oc_verdict append_to_list(oc_runtime *rt, oc_object *item, void *list) {
    return oc_list_append(rt, list, item);
}

oc_status oc_dict_view_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    struct oc_repr_frame frame;
    if (!enter(text, self, &frame))
        return oc_text_append_string(rt, text, "...");
    oc_object *list = oc_list_new(rt, 0);
    oc_status status = list != NULL ? oc_for_each(rt, self, append_to_list, list) : OC_NO_MEMORY;
    if (status == OC_OK)
        status = oc_text_append_string(rt, text, self->type->name);
    if (status == OC_OK)
        status = print_after(rt, "(", list, text);
    oc_xdecref(rt, list);
    leave(rt, text, &frame);
    return status == OC_OK ? oc_text_append_string(rt, text, ")") : status;
}
