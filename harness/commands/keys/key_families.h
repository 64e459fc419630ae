/* Built-in sets of keys with the kinds of structure that trip up a mixer. */
#pragma once

#include <glib.h>

typedef struct {
    /* How many values an item or member ranges over. */
    unsigned size;
    /* In Python, as near as fits on a line. */
    const char *description;
} family_extent;

typedef struct {
    const char *name;
    /* Appends the keys, one a line. */
    void (*write)(GString *text, unsigned size);
    /* Whether the choice of tuple hash matters to it. */
    gboolean has_tuples;
    family_extent full, quick;
} key_family;

/* Ends with a NULL name. */
extern const key_family key_families[];
