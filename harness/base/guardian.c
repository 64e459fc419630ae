#include "guardian.h"

#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WATCHED = 1 << 14 };

typedef struct order {
    enum { WATCH_GROUP, FORGET_GROUP } what;
    pid_t pid;
} order;

static pid_t guardian;
static int orders = -1;

/* The guardian's own state. It is forked from a process with threads, so it cannot allocate. */
static pid_t groups[MOST_WATCHED];
static size_t group_count;

static void obey(order next) {
    if (next.what == WATCH_GROUP && group_count < MOST_WATCHED)
        groups[group_count++] = next.pid;
    for (size_t i = group_count; next.what == FORGET_GROUP && i-- > 0;)
        if (groups[i] == next.pid)
            groups[i] = groups[--group_count];
}

G_NORETURN static void keep_watch(int channel) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    /* Out of reach of whatever kills objbench by its group or its name. */
    setsid();
    prctl(PR_SET_NAME, "guardian");
    dup2(channel, 0);
    closefrom(1);

    for (order next; read(0, &next, sizeof next) == sizeof next;)
        obey(next);
    for (size_t i = 0; i < group_count; i++)
        kill(-groups[i], SIGKILL);
    _exit(0);
}

static void dismiss(void) {
    shutdown(orders, SHUT_WR);
    waitpid(guardian, NULL, 0);
}

static gpointer appoint(G_GNUC_UNUSED gpointer unused) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    pid_t pid = fork();
    if (pid == 0)
        keep_watch(ends[1]);
    close(ends[1]);
    orders = ends[0];
    if (pid > 0) {
        guardian = pid;
        atexit(dismiss);
    }
    return NULL;
}

static void tell(order next) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, appoint, NULL);
    send(orders, &next, sizeof next, MSG_NOSIGNAL);
}

void guardian_watch_group(pid_t group) {
    tell((order){WATCH_GROUP, group});
}

void guardian_forget_group(pid_t group) {
    tell((order){FORGET_GROUP, group});
}
