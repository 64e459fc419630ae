/* The one spawner. It starts other programs so that none outlives us, and notices Ctrl-C. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/resource.h>

/* From here on SIGINT, SIGTERM and SIGHUP end every wait, and make `interrupted` true. */
void interrupts_catch(void);
bool interrupted(void);
/* How often we have been stopped and continued since then, as by Ctrl-Z and `fg`. */
unsigned suspensions(void);

typedef enum {
    /* A process group of its own, which is killed when the child is finished or we die. */
    CHILD_OWN_GROUP,
    /* The same in a session of its own. With no terminal, a prompt fails where it would hang. */
    CHILD_OWN_SESSION,
    /* In our place: it has our group, descriptors and ignored signals. */
    CHILD_STAND_IN,
} child_place;

/* Descriptors that the child gets as 0, 1, 2 and 3. -1 gives /dev/null, and no channel. */
typedef struct child_streams {
    int input, output, errors, channel;
} child_streams;

/* As `output` or `errors`, CHILD_KEPT keeps the stream for the result. */
enum { CHILD_KEPT = -2, CHILD_CHANNEL_FD = 3 };

typedef struct child_request {
    /* argv[0] is looked up on PATH. */
    const char *const *argv;
    /* NULL inherits ours. */
    const char *const *environment;
    const char *directory;
    child_place place;
    /* NULL gives it no input, and keeps its output and errors for the result. */
    const child_streams *streams;
    /* For child_run: killed after this long without a byte on its kept output. 0 waits for ever. */
    double timeout_s;
    /* For a short job that publishing needs after Ctrl-C. */
    bool outlasts_interrupts;
} child_request;

typedef struct child_result {
    /* Empty unless kept. `errors` is the end of its standard error. */
    GString *output, *errors;
    /* NULL after exit status 0; else "exited with status 1", "was killed by ...", "hung ...". */
    char *failure;
    /* -1 if it did not exit by itself. */
    int exit_status;
    /* As wait4 gives them: the usage covers the descendants that it waited for. */
    int wait_status;
    struct rusage usage;
} child_result;

/* Runs a child and waits for it. Fails only if it cannot be started or we are interrupted;
 * `result` must be cleared either way. */
bool child_run(const child_request *request, child_result *result, GError **error);
/* "exited with status 1" or "was killed by ...", from a status as wait gives it. */
char *child_describe_ending(int status);
/* A file in memory that several processes can write to at once. -1 with errno set. */
int child_memory_file(void);
/* For a child that failed: what it said, without secrets, or else how it ended. */
char *child_complaint(const child_result *result);
/* Says in `failure` that we ended it after waiting this long. */
void child_result_hung(child_result *result, double timeout_s);
void child_result_clear(child_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(child_result, child_result_clear)

/* A running child. It dies with the thread that started it. */
typedef struct child child;

child *child_start(const child_request *request, GError **error);
/* Also its process group, unless it is a stand-in. The number stays ours until child_finish. */
pid_t child_pid(const child *self);
/* Signals its whole group, or a stand-in alone. */
void child_signal(const child *self, int signal_number);
/* Whether it has ended, after waiting up to `seconds` or until a signal comes. */
bool child_wait(child *self, double seconds);
/* Stops its group, and returns once the child itself has stopped or ended. SIGCONT resumes it. */
void child_stop(child *self);
/* Kills what is left of it, reaps it and frees it. `result` may be NULL. */
void child_finish(child *self, child_result *result);
