/* How commands, processes, variables and a program's words are stored and shown without
 * credentials. A hidden value reads `hidden-KKKK-DDDDDDDD`: D is its digest under a random key that
 * never leaves the user's cache, and K names that key. So equal values look equal, and no guess at
 * one can be tested. Free every result with g_free. */
#pragma once

#include <glib.h>

/* A command as shell text. Hides credentials, and what it assigns to variables that tune no
 * allocator. What it hides is from then on also taken out of programs' words. */
char *secrets_command(const char *const *words);
/* A process that a program started: its executable and its script or module, but no argument. */
char *secrets_process(const char *const *words);
/* NAME=value, with the value hidden unless it tunes an allocator. */
char *secrets_variable(const char *entry);

/* What a program said, without the values of our variables, whatever the functions above have
 * hidden, and anything that looks like a credential. */
char *secrets_text(const char *text);
/* A program's whole output, which may be binary, without the first two of those. */
GBytes *secrets_output(GBytes *output);
/* Takes our credentials out of output whose digest is stored, against which guesses could be
 * tested. It leaves no mark, so that the digest is the same on every machine. */
void secrets_remove(GString *output);

typedef enum {
    SECRETS_SAME,
    SECRETS_DIFFERENT,
    /* They differ only in values that were hidden under different keys. */
    SECRETS_UNRESOLVED,
} secrets_likeness;

/* For texts that may hold hidden values. Never compare or digest those in another way. */
secrets_likeness secrets_compare(const char *first, const char *second);
