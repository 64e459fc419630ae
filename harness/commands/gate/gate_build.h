/* Builds a side of the gate from source, away from the working tree. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    /* A build folder whose compiler and flags to copy, so that only the source differs; or NULL. */
    const char *like;
    bool with_python;
} gate_build_options;

/* The commit that `ref` names in the repository around the current folder. */
char *gate_resolve_ref(const char *ref, GError **error);

/* Writes a commit's files into the new folder `source`. */
bool gate_export_commit(const char *commit, const char *source, GError **error);

/* Whether a folder holds objbench's source. */
bool gate_is_source(const char *folder);

bool gate_build(const char *source, const char *build, const gate_build_options *options,
                GError **error);
