/* Proves that each side ran its own code, from the files that the escort saw it use. */
#pragma once

#include "project.h"

/* Real paths. A compiled module of Python stands as its source. */
typedef struct {
    /* Sets. The first holds the second. */
    GHashTable *used, *executed;
} used_files;

/* Reads the escort's log, which lacks a static `executable`. */
void used_files_read(used_files *self, const char *log, const char *executable);
bool used_files_have_suffix(const used_files *self, const char *suffix);
void used_files_clear(used_files *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(used_files, used_files_clear)

/* NULL, or sentences that name a file which the side should have had from its own copy, and the
 * remedy. Shared files do not count unless the change bears on them. */
char *provenance_objection(const project *sides, side_index side, const used_files *files);

/* For a side that failed: NULL, or the remedy if its output names an environment that it lacks. */
char *provenance_lacking_environment(const project *sides, side_index side, const char *output);
