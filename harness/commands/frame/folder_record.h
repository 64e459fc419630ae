/* Which files in an output folder are objbench's, and from which kind of results. The folder holds
 * that in a hidden file. All else in it is the user's, and is never replaced or removed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define RESULTS_FILE "results.json"

typedef struct folder_record {
    /* NULL if the folder holds no results and no page of ours. */
    char *kind;
    /* `report` put the results here, so they were measured elsewhere. */
    bool is_copy;
    /* The folder has lost its record or is older than records, so `files` is a best guess. */
    bool is_inferred, has_our_page;
    /* Sets of names. Exports outlive the results beside them. */
    GHashTable *files, *exports;
} folder_record;

/* Never NULL. */
folder_record *folder_record_read(const char *folder);
bool folder_record_write(const folder_record *self, const char *folder, GError **error);
void folder_record_free(folder_record *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(folder_record, folder_record_free)

/* Whether writing this name would replace a file that objbench did not write. */
bool folder_record_is_users(const folder_record *self, const char *folder, const char *name);
/* The same, for an export. */
bool folder_record_is_users_export(const folder_record *self, const char *folder, const char *name);

/* Whether there is anything of this name, even a link that leads nowhere. */
bool folder_holds(const char *folder, const char *name);
