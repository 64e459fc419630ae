/* LD_PRELOAD has no quoting, and splits at spaces and colons. */
#include "attach_environment.h"

#include "attach.h"
#include "errors.h"

#include <fcntl.h>
#include <unistd.h>

/* An awkward folder is reached through a descriptor, which stays open for as long as we run. */
static char *preloadable_path(const char *libexec) {
    static int folder = -1;
    if (strpbrk(libexec, " :$") == NULL)
        return g_build_filename(libexec, ATTACH_LIBRARY, NULL);
    if (folder < 0)
        folder = open(libexec, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return g_strdup_printf("/proc/%d/fd/%d/%s", (int)getpid(), folder, ATTACH_LIBRARY);
}

gboolean attach_environment(GStrv *environment, const char *libexec, const char *plugin,
                            GError **error) {
    g_autofree char *library = preloadable_path(libexec);
    g_autofree char *plugin_path = g_build_filename(libexec, plugin, NULL);
    if (access(library, R_OK) != 0)
        return fail_input(error, "%s is missing; install objbench again", library);
    const char *others = g_environ_getenv(*environment, "LD_PRELOAD");
    g_autofree char *preload = g_strjoin(":", library, others, NULL);
    *environment = g_environ_setenv(*environment, "LD_PRELOAD", preload, TRUE);
    *environment = g_environ_setenv(*environment, ATTACH_PLUGIN_VARIABLE, plugin_path, TRUE);
    return TRUE;
}
