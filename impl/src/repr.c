/* Printing any object, and the containers. */
#include "containers.h"
#include "memory.h"
#include "recursion.h"

#include <oc/list.h>
#include <oc/set.h>
#include <oc/tuple.h>

#include <stdio.h>

/* A container that is being printed. */
struct oc_repr_frame {
    const oc_object *container;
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

static bool is_open(const oc_text *text, const oc_object *container) {
    for (const struct oc_repr_frame *frame = text->open_containers; frame != NULL;
         frame = frame->outer)
        if (frame->container == container)
            return true;
    return false;
}

static oc_status print_container(oc_runtime *rt, oc_object *container, oc_text *text,
                                 const notation *form) {
    size_t position = 0, count = 0;
    oc_object *item = form->next(container, &position);
    if (item == NULL)
        return oc_text_append_string(rt, text, form->empty);
    /* Met inside itself, a container has three references at least: one from what holds it,
     * and the two that its frame takes. Sparing the others the search
     * keeps the printing of a deep nest linear. */
    if (container->refcount > 2 && is_open(text, container))
        return oc_text_append_string(rt, text, form->repeated);
    struct oc_repr_frame frame = {container, text->open_containers};
    text->open_containers = &frame;
    oc_incref(oc_incref(container));
    oc_status status = OC_OK;
    for (; status == OC_OK && item != NULL; item = form->next(container, &position)) {
        oc_incref(item);
        status = oc_text_append_string(rt, text, count++ == 0 ? form->open : ", ");
        if (status == OC_OK)
            status = oc_object_repr(rt, item, text);
        oc_decref(rt, item);
    }
    oc_decref(rt, container);
    oc_decref(rt, container);
    text->open_containers = frame.outer;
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
