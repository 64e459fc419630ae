#include "user_allocators.h"

#include "child.h"
#include "environment.h"
#include "errors.h"

#include <string.h>

/* Asks the dynamic loader which file a bare name such as libjemalloc.so.2 means. */
static char *search_loader(const installation *install, const char *name) {
    const runner_info *runner = installation_runner(install, "glibc");
    if (runner == NULL || runner->missing != NULL)
        return NULL;
    g_auto(GStrv) environment = environment_for_runner();
    environment = g_environ_setenv(environment, "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
    environment = g_environ_setenv(environment, "LD_PRELOAD", name, TRUE);
    child_request request = {.argv = (const char *const *)runner->argv,
                             .environment = (const char *const *)environment};
    g_auto(child_result) result = {0};
    if (!child_run(&request, &result, NULL))
        return NULL;
    g_autofree char *lead = g_strconcat("\t", name, " => ", NULL);
    const char *line = strstr(result.output->str, lead);
    const char *end = line != NULL ? strstr(line, " (0x") : NULL;
    return end != NULL ? g_strndup(line + strlen(lead), (gsize)(end - line) - strlen(lead)) : NULL;
}

static char *find_library(const installation *install, const char *name) {
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return g_canonicalize_filename(name, NULL);
    return strchr(name, '/') == NULL ? search_loader(install, name) : NULL;
}

static gboolean add_allocator(const installation *install, const char *spec, GPtrArray *list,
                              GError **error) {
    g_auto(GStrv) parts = g_strsplit(spec, "=", 2);
    if (g_strv_length(parts) != 2 || *parts[1] == '\0')
        return fail_input(error, "write NAME=LIB.so");
    if (!installation_check_new_name(install, parts[0], error))
        return FALSE;
    if (named_texts_find(list, parts[0]) != NULL)
        return fail_input(error, "the name '%s' is taken; choose another", parts[0]);
    g_autofree char *library = find_library(install, parts[1]);
    if (library == NULL)
        return fail_input(error, "there is no library '%s'", parts[1]);
    named_texts_add(list, parts[0], library);
    return TRUE;
}

GPtrArray *user_allocators_parse(const installation *install, const char *const *specs,
                                 GError **error) {
    g_autoptr(GPtrArray) list = named_texts_new();
    for (; specs != NULL && *specs != NULL; specs++) {
        if (!add_allocator(install, *specs, list, error)) {
            g_prefix_error(error, "--allocator %s: ", *specs);
            return NULL;
        }
    }
    return g_steal_pointer(&list);
}
