/* Records a program into a trace file, and each process that is followed into another. */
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
    bool follow;
    trace_writer_options writer;
} recording_request;

typedef struct recorded_trace {
    char *path;
    /* Its executable, and its script or module. */
    char *command;
    int pid;
    bool forked;
    trace_written written;
    /* Why the file was not kept, or NULL. */
    GError *failure;
} recorded_trace;

typedef struct recording_result {
    int wait_status;
    /* recorded_trace, in the order that they began. */
    GPtrArray *traces;
    /* Python failed before the program's first line, so the first trace was dropped. */
    bool never_began;
    /* The program failed at its start, so no trace replaced an earlier one. */
    bool kept_earlier;

    /* What is in no trace: forks, Pythons that found no ring, and other programs. */
    int missed_forks, missed_pythons, missed_programs;
    char *first_program;
    bool started_fork_server;
} recording_result;

/* Returns when the program has ended. Fails if no Python started. A recording that fails leaves
 * any trace that was at its path as it was. Clear the result either way. */
bool recording_run(const recording_request *request, recording_result *result, GError **error);
void recording_result_clear(recording_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(recording_result, recording_result_clear)
