#include "inputs.h"

#include "errors.h"
#include "keys_file.h"
#include "trace_format.h"

static bool check_trace(const char *path, GError **error) {
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail_input(error, "%s is not a regular file, which every runner could read", path);
    const char *warning;
    trace_error problem;
    if (!trace_check(path, &warning, &problem))
        return fail_input(error, "%s: %s", path, problem.text);
    if (warning != NULL)
        g_printerr("objbench: warning: %s: %s\n", path, warning);
    return true;
}

bool inputs_check(const char *keys, const char *const *traces, GError **error) {
    char message[KEYS_MESSAGE_BYTES];
    if (keys != NULL && !keys_check(keys, message))
        return fail_input(error, "%s", message);
    for (; traces != NULL && *traces != NULL; traces++)
        if (!check_trace(*traces, error))
            return false;
    return true;
}
