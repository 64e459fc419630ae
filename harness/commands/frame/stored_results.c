/* Finds the results in what a user names, and the command that draws them. */
#include "cli.h"
#include "context.h"
#include "folder_record.h"
#include "json_file.h"
#include "results_json.h"
#include "upgrade.h"

const result_kind *result_kind_of(const results_run *run, GError **error) {
    for (const cli_command *const *each = cli_commands(); *each != NULL; each++)
        if ((*each)->kind != NULL && g_str_equal((*each)->kind->name, results_kind(run)))
            return (*each)->kind;
    (void)fail_input(error, "this objbench cannot draw results of the kind '%.40s'",
                     results_kind(run));
    return NULL;
}

static char *file_in(const char *folder) {
    const char *name = RESULTS_FILE;
    for (const cli_command *const *each = cli_commands(); *each != NULL; each++) {
        const char *own = (*each)->kind != NULL ? (*each)->kind->own_file : NULL;
        if (own != NULL && !folder_holds(folder, name) && folder_holds(folder, own))
            name = own;
    }
    return g_build_filename(folder, name, NULL);
}

results_run *stored_results_read(const char *path, char **file, GError **error) {
    *file = g_file_test(path, G_FILE_TEST_IS_DIR) ? file_in(path) : g_strdup(path);
    g_autoptr(json_object) root = json_file_read(*file, error);
    if (root == NULL)
        return NULL;
    if (results_json_is_ours(root))
        return results_from_json(root, *file, error);
    upgrade_stored(root, *file);
    for (const cli_command *const *each = cli_commands(); *each != NULL; each++) {
        const result_kind *kind = (*each)->kind;
        if (kind == NULL || kind->adopt == NULL)
            continue;
        GError *problem = NULL;
        results_run *run = kind->adopt(root, *file, &problem);
        if (problem != NULL) {
            g_propagate_error(error, problem);
            return NULL;
        }
        if (run == NULL)
            continue;
        if (g_str_equal(results_kind(run), "run"))
            results_set_kind(run, kind->name);
        return run;
    }
    return results_from_json(root, *file, error);
}
