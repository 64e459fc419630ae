#include "command_count.h"

#include "escort.h"
#include "gate_instructions.h"
#include "seconds.h"

#include <math.h>
#include <string.h>

/* NAN if a forked process left no count, as when it was killed at the end. */
static double sum_of(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    double sum = 0;
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        if (!g_str_has_prefix(name, INHERITED_FILE)) {
            sum += cachegrind_read(folder, name);
            continue;
        }
        g_autofree char *own = g_strconcat(folder, "/" COUNT_FILE, strchr(name, '.') + 1, NULL);
        sum -= g_file_test(own, G_FILE_TEST_EXISTS) ? cachegrind_read(folder, name) : NAN;
    }
    return sum;
}

bool command_count(const project *sides, side_index side, double limit_s, double *count,
                   char **reason, GError **error) {
    g_autofree char *folder = side_output_folder(sides, side, "counts");
    g_auto(GStrv) valgrind = cachegrind_words(folder, true);
    g_auto(side_command) command = side_command_of(sides, side);
    side_command_surround(&command, (const char *const *)valgrind, NULL);
    side_command_preload_escort(&command);
    side_command_set(&command, ESCORT_COUNTS, folder);
    child_request request = {.argv = (const char *const *)command.argv,
                             .environment = (const char *const *)command.environment,
                             .directory = command.directory,
                             .place = CHILD_OWN_SESSION,
                             .streams = &(child_streams){-1, -1, CHILD_KEPT, -1},
                             .timeout_s = limit_s};
    g_auto(child_result) result = {0};
    double start_s = seconds_now();
    if (!child_run(&request, &result, error))
        return false;
    /* valgrind writes a count even for a program that it killed. */
    *count = sum_of(folder);
    *reason = NULL;
    if (result.failure != NULL && limit_s > 0 && seconds_now() - start_s >= limit_s)
        *reason = g_strdup("valgrind ran past the budget; --threshold instructions=1 waits for it");
    else if (result.failure != NULL)
        *reason = g_strdup_printf("under valgrind, %s %s", side_name(side), result.failure);
    else if (!(*count > 0))
        *reason = g_strdup("a process of the command left no count");
    return true;
}
