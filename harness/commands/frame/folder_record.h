/* Which files in an output folder are objbench's, and from which kind of results. The folder holds
 * that in a hidden file. All else in it is the user's, and is never replaced or removed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define RESULTS_FILE "results.json"
/* It sorts first, and so is in place before any file that it answers for. */
#define RECORD_FILE ".objbench-files"

typedef struct folder_record {
    /* NULL if the folder holds no results and no page of ours. */
    char *kind;
    /* `report` put the results here, so they were measured elsewhere. */
    bool is_copy;
    /* Sets of names. Exports outlive the results beside them. */
    GHashTable *files, *exports;
} folder_record;

/* Never NULL. */
folder_record *folder_record_read(const char *folder);
char *folder_record_text(const folder_record *self);
void folder_record_free(folder_record *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(folder_record, folder_record_free)

/* Whether there is anything of this name, even a link that leads nowhere. */
bool folder_holds(const char *folder, const char *name);
