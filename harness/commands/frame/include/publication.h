/* How results reach the disk and the terminal. A command opens its folder before it measures, puts
 * all that it learns into a results_run, and publishes that. The page is drawn from the results
 * alone, by the same function when `report` redraws it. */
#pragma once

#include "document.h"
#include "model.h"

/* What results become. The frame frees every member. */
typedef struct publication {
    /* Becomes report.html, report.md and the plots. */
    document *page;
    /* For the terminal. If NULL, the page is printed. */
    document *brief;
    /* Printed last, if not NULL: a verdict in one line. */
    char *last_line;
    /* Names to GBytes. */
    GHashTable *files;
} publication;

/* A file beside the page, such as summary.csv. Takes the text, or the reference to the JSON. */
void publication_add_text(publication *self, const char *name, char *text);
void publication_add_json(publication *self, const char *name, json_object *root);

typedef struct result_kind {
    /* The command's name. */
    const char *name;
    /* Must cope with any results that a user may bring, old or damaged: draws as far as their data
     * goes, or fails with a usage error. */
    bool (*draw)(const results_run *run, publication *into, GError **error);
    /* Opening the folder starts to catch Ctrl-C, so that what was measured can be published. */
    bool measures;
    /* Without --out it only prints, and makes no dated folder. */
    bool needs_out;
    /* For a command that once stored only a file of its own, such as keys.json: that file's name,
     * and results made from it. `adopt` gives NULL and no error for JSON that is not its own. */
    const char *own_file;
    results_run *(*adopt)(json_object *root, const char *path, GError **error);
} result_kind;

typedef struct output_folder output_folder;

/* Creates the folder `out`, or with NULL a dated one under results/. A usage error if it cannot be
 * written to, if another objbench holds it, or if writing would replace another kind of results or
 * a user's own file. `command` is recorded in the results, and may be NULL. */
output_folder *output_folder_open(const result_kind *kind, const char *out, const char *command,
                                  GError **error);
/* Removes a dated folder that stayed empty. */
void output_folder_free(output_folder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output_folder, output_folder_free)

/* A file to publish that cannot be drawn from the results, such as a program's output. Takes the
 * reference to `bytes`. */
void output_folder_attach(output_folder *self, const char *name, GBytes *bytes);
/* Keeps publishing off standard output, for a command that prints data of its own, such as JSON. */
void output_folder_keep_quiet(output_folder *self);

/* Checks the results, writes them with their page, and then prints; it prints even if writing
 * failed. `failure` is why measuring ended badly, or NULL: such results never replace earlier ones,
 * and without rows they are not written. Fails with a copy of `failure`, if there is one. */
bool publish_results(output_folder *self, results_run *run, const GError *failure, GError **error);

/* For `report`. */

#define HISTORY_KIND "history"

/* NULL with a usage error if no command draws these results. */
const result_kind *result_kind_of(const results_run *run, GError **error);
/* Results of any kind, from a file or from the folder that holds it. `file` gets the path that was
 * read, to free, also after a failure. */
results_run *stored_results_read(const char *path, char **file, GError **error);
/* Draws stored results again. `source` is their file, or NULL for merged ones. If `out` holds them
 * already, their file is left as it is, with any members that this version does not know. */
bool publish_again(const results_run *run, const char *source, const char *out, GError **error);
/* A page that has no results of its own, such as a history. */
bool publish_page(document *page, const char *kind, const char *out, GError **error);
/* Adds files, as names to GBytes, to a folder that may hold results of any kind. */
bool publish_exports(GHashTable *files, const char *out, GError **error);
/* An empty table of that sort. */
GHashTable *publication_files_new(void);
