/* Puts a commit or a folder where it can be built. The repository and the folder are only read. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Where a side's files come from: one of these two. */
typedef struct {
    char *commit;
    /* Absolute, and free of links. */
    char *folder;
} checkout_source;

void checkout_source_clear(checkout_source *source);

/* Runs a step of a build, in our environment unless one is given. A failure shows its output. */
bool checkout_run(const char *const *argv, const char *directory, const char *const *environment,
                  GError **error);

/* The same, and returns what it printed. */
GString *checkout_output(const char *const *argv, const char *directory,
                         const char *const *environment, GError **error);

/* The commit that `ref` names in the repository around the current folder. */
char *checkout_resolve_ref(const char *ref, GError **error);
/* The top of that repository, or NULL. */
char *checkout_top(void);

/* Looks for signs that these are not the sides that the user meant. Either may be neither a commit
 * nor a folder. Fails for one commit twice beside uncommitted edits. Otherwise sets `same` to a
 * sentence, to free, if they are one and the same, and adds to `warnings` if edits are left out. */
bool checkout_check_sides(const checkout_source *old, const checkout_source *new, char **same,
                          GPtrArray *warnings, GError **error);

/* Fills the new folder `into`. A commit comes with those of its submodules that are at hand. With
 * `to_build`, a folder comes without what an earlier build left, which may point back at it. */
bool checkout_copy(const checkout_source *source, bool to_build, const char *into, GError **error);

/* Copies these paths below `folder` to the same paths below `into`, with their times. */
bool checkout_copy_files(const char *folder, const GPtrArray *files, const char *into,
                         GError **error);

/* The part of `path` below `folder`; NULL if it is not there, or `folder` is NULL. */
const char *checkout_path_below(const char *path, const char *folder);
