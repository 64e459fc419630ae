#include "attach_environment.h"

#include "attach.h"
#include "environment.h"
#include "errors.h"

#include <unistd.h>

gboolean attach_environment(GStrv *environment, const char *libexec, const char *plugin,
                            GError **error) {
    g_autofree char *library = g_build_filename(libexec, ATTACH_LIBRARY, NULL);
    g_autofree char *plugin_path = g_build_filename(libexec, plugin, NULL);
    if (access(library, R_OK) != 0)
        return fail_input(error, "%s is missing; install objbench again", library);
    *environment = environment_preload(*environment, library);
    *environment = g_environ_setenv(*environment, ATTACH_PLUGIN_VARIABLE, plugin_path, TRUE);
    return TRUE;
}
