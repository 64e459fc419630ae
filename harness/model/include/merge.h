/* Sorts results files into runs. The shards of one run become one; different runs stay apart. */
#pragma once

#include "model.h"

#define MERGE_MAX_FILES 1000

typedef struct {
    results_run *run;
    GPtrArray *paths; /* of char *: the files that it came from, in order of shard */
    char *missing;    /* "shards 2/4 and 3/4 are missing"; NULL if none is */
    gint64 started;   /* microseconds since 1970; 0 if the run has no valid date */
    guint position;   /* of its first file, among those named */
    bool from_shards;
} stored_run;

/* Reads what a user named, and gives the path of the file that it read, to free. */
typedef results_run *results_reader(const char *path, char **file, GError **error);

/* Returns an array of stored_run, oldest first.
 * A whole run that is there twice counts once. NULL with a usage error for a file that cannot be
 * read, and for a shard that is doubled. */
GPtrArray *merge_read_runs(const char *const *paths, results_reader *read, GError **error);
