/* Built-in sets of keys with the kinds of structure that trip up a mixer. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    /* In Python, as near as fits on a line. */
    const char *description;
    /* Appends the keys, one a line. */
    void (*write)(GString *text);
    /* Whether the choice of tuple hash matters to it. */
    gboolean has_tuples;
    /* Whether a quick survey includes it. */
    gboolean quick;
} key_family;

/* Ends with a NULL name. */
extern const key_family key_families[];
