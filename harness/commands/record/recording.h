/* Records one program into one trace file. */
#pragma once

#include "trace_writer.h"

#include <glib.h>

typedef struct recording_request {
    const char *path;
    char **argv;
    /* The folder with the recorder's libraries. */
    const char *libexec;
    bool has_values;
    bool omit_paths;
    trace_writer_options writer;
} recording_request;

typedef struct recording_result {
    int wait_status;
    trace_written written;
    /* The CPU time of the recorded interpreter, and of the whole command. */
    double recorded_cpu_s, command_cpu_s;
} recording_result;

/* Returns when the program has ended. Fails if there is no trace at all, and then leaves any file
 * that was at the path as it was. */
gboolean recording_run(const recording_request *request, recording_result *result, GError **error);
