/* The folder that a command writes to. */
#include "child.h"
#include "cli.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define RESULTS "results"

static char *dated_folder;

static gboolean make_dated_folder(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, RESULTS "/%Y-%m-%d_%H%M%S");
    for (int attempt = 1;; attempt++) {
        g_autofree char *path =
            attempt == 1 ? g_strdup(stamp) : g_strdup_printf("%s-%d", stamp, attempt);
        if (g_mkdir(path, 0777) == 0) {
            dated_folder = g_steal_pointer(&path);
            return TRUE;
        }
        if (errno != EEXIST)
            return FALSE;
    }
}

char *cli_output_folder(const char *out, GError **error) {
    const char *folder = out != NULL ? out : RESULTS;
    if (g_mkdir_with_parents(folder, 0777) == 0 && g_access(folder, W_OK | X_OK) == 0 &&
        (out != NULL || make_dated_folder()))
        return g_strdup(out != NULL ? out : dated_folder);
    (void)fail_input(error, "cannot write to the folder '%s': %s; name another with --out", folder,
                     g_strerror(errno));
    return NULL;
}

char *cli_folder_for_outcome(const char *out, gboolean went_well) {
    g_autofree char *earlier = g_build_filename(out, "results.json", NULL);
    if (went_well || !g_file_test(earlier, G_FILE_TEST_EXISTS))
        return g_strdup(out);
    for (int attempt = 1;; attempt++) {
        g_autofree char *folder = g_strdup_printf("%s/incomplete-%d", out, attempt);
        if (g_mkdir(folder, 0777) == 0 || errno != EEXIST)
            return g_steal_pointer(&folder);
    }
}

void cli_finish_output_folder(void) {
    if (dated_folder == NULL || g_rmdir(dated_folder) == 0)
        return;
    /* An interrupted run does not take the place of a whole one. */
    if (interrupted() && g_file_test(RESULTS "/latest", G_FILE_TEST_EXISTS))
        return;
    g_autofree char *name = g_path_get_basename(dated_folder);
    g_autofree char *link = g_strconcat(RESULTS "/.latest-", name, NULL);
    if (symlink(name, link) != 0 || g_rename(link, RESULTS "/latest") != 0) {
        g_printerr("objbench: cannot update " RESULTS "/latest: %s\n", g_strerror(errno));
        g_unlink(link);
    }
}
