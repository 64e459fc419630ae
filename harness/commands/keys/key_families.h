/* Built-in sets of keys with the kinds of structure that trip up a mixer. */
#pragma once

#include <glib.h>

/* Which choice of hash matters to a family: that for tuples, strs or frozensets, or none. */
typedef enum {
    FAMILY_OF_TUPLES,
    FAMILY_OF_STRS,
    FAMILY_OF_FROZENSETS,
    FAMILY_OF_OTHERS
} family_kind;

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
    family_kind kind;
    family_extent full, quick;
} key_family;

/* Ends with a NULL name. */
extern const key_family key_families[];
