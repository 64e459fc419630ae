#include "output_file.h"

#include "errors.h"

#include <errno.h>
#include <unistd.h>

bool output_make_folder(const char *folder, GError **error) {
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_input(error, "cannot create the folder '%s': %s", folder, g_strerror(errno));
    if (access(folder, W_OK | X_OK) != 0)
        return fail_input(error, "cannot write in the folder '%s': %s", folder, g_strerror(errno));
    return true;
}

bool output_write(const char *path, const char *text, gssize length, GError **error) {
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents(path, text, length, &cause))
        return fail_input(error, "cannot write '%s': %s", path, cause->message);
    return true;
}

bool output_write_in(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return output_write(path, text, -1, error);
}
