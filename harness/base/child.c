#include "child.h"

#include "errors.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_US = 100000, EXIT_POLL_US = 100, KEPT_ERROR_BYTES = 4096 };

static atomic_bool interrupt_seen;

static void on_interrupt(int signal_number) {
    (void)signal_number;
    interrupt_seen = 1;
}

void interrupts_catch(void) {
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        /* Under nohup, a hang-up is meant to change nothing. */
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART},
                      NULL);
    }
}

gboolean interrupted(void) {
    return interrupt_seen;
}

static void detach(gpointer unused) {
    (void)unused;
    setpgid(0, 0);
    /* Covers our own death by a signal that cannot be caught. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Closes the pipe at its end. */
static void drain(struct pollfd *pipe, GString *into) {
    if (pipe->revents == 0)
        return;
    char buffer[1 << 16];
    ssize_t length = read(pipe->fd, buffer, sizeof buffer);
    if (length > 0) {
        g_string_append_len(into, buffer, length);
    } else if (length == 0 || errno != EINTR) {
        close(pipe->fd);
        pipe->fd = -1;
    }
}

/* Leaves the child unreaped, so that its process group's number stays ours to signal. */
static gboolean has_exited(GPid pid) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == pid;
}

/* Returns FALSE if the child fell silent for too long. Only time spent waiting counts, so that
 * being suspended is not taken for a hang. */
static gboolean collect(GPid pid, struct pollfd *pipes, double timeout_s, child_result *result) {
    double silent_s = 0;
    while (!interrupted()) {
        gboolean open = pipes[0].fd >= 0 || pipes[1].fd >= 0;
        if (!open && has_exited(pid))
            break;
        long wait_us = open ? POLL_US : EXIT_POLL_US;
        int ready = ppoll(pipes, 2, &(struct timespec){.tv_nsec = wait_us * 1000}, NULL);
        if (ready > 0) {
            silent_s = pipes[0].revents != 0 ? 0 : silent_s;
            drain(&pipes[0], result->output);
            drain(&pipes[1], result->errors);
            if (result->errors->len > KEPT_ERROR_BYTES)
                g_string_erase(result->errors, 0, (gssize)(result->errors->len - KEPT_ERROR_BYTES));
        } else if (ready == 0) {
            /* What it left running may hold the pipes open. */
            if (has_exited(pid))
                kill(-pid, SIGKILL);
            silent_s += (double)wait_us / 1e6;
            if (timeout_s > 0 && silent_s > timeout_s)
                return FALSE;
        }
    }
    return TRUE;
}

static char *describe_status(int status) {
    if (WIFSIGNALED(status))
        return g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ? NULL
                                    : g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}

gboolean child_run(const child_request *request, child_result *result, GError **error) {
    *result = (child_result){.output = g_string_new(NULL), .errors = g_string_new(NULL)};
    if (interrupted())
        return fail_run(error, "interrupted");
    GPid pid;
    struct pollfd pipes[2] = {{.events = POLLIN}, {.events = POLLIN}};
    if (!g_spawn_async_with_pipes(request->directory, (char **)request->argv,
                                  (char **)request->environment,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL,
                                  &pid, NULL, &pipes[0].fd, &pipes[1].fd, error))
        return FALSE;

    gboolean finished = collect(pid, pipes, request->timeout_s, result);
    kill(-pid, SIGKILL);
    int status = 0;
    waitpid(pid, &status, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(pipes); i++)
        if (pipes[i].fd >= 0)
            close(pipes[i].fd);

    result->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    result->failure = finished
                          ? describe_status(status)
                          : g_strdup_printf("hung for %g s and was stopped", request->timeout_s);
    return !interrupted() || fail_run(error, "interrupted");
}

char *child_complaint(const child_result *result) {
    g_autofree char *said = g_strstrip(g_strdup(result->errors->str));
    return *said != '\0' ? g_steal_pointer(&said) : g_strconcat("it ", result->failure, NULL);
}

void child_result_clear(child_result *result) {
    if (result->output != NULL) {
        g_string_free(result->output, TRUE);
        g_string_free(result->errors, TRUE);
    }
    g_free(result->failure);
    *result = (child_result){0};
}
