/* Starts other programs so that none outlives us, and notices Ctrl-C. */
#pragma once

#include <glib.h>

/* From here on SIGINT, SIGTERM and SIGHUP stop the running child and make `interrupted` true. */
void interrupts_catch(void);
gboolean interrupted(void);

typedef struct child_request {
    /* argv[0] is looked up on PATH. */
    const char *const *argv;
    /* NULL inherits ours. */
    const char *const *environment;
    const char *directory;
    /* Killed after this long without a byte on its standard output. 0 waits for ever. */
    double timeout_s;
} child_request;

typedef struct child_result {
    GString *output;
    /* The end of its standard error. */
    GString *errors;
    /* NULL after exit status 0; else "exited with status 1", "was killed by ...", "hung ...". */
    char *failure;
    /* -1 if it did not exit by itself. */
    int exit_status;
} child_result;

/* Runs a child in a process group of its own, with no standard input, and waits for it. Fails
 * only if it cannot be started or we are interrupted; `result` must be cleared either way. */
gboolean child_run(const child_request *request, child_result *result, GError **error);
/* For a child that failed: what it said, or else how it ended. */
char *child_complaint(const child_result *result);
void child_result_clear(child_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(child_result, child_result_clear)
