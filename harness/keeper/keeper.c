/* objbench-keeper COMMAND...: the ancestor that a command's processes cannot leave. It adopts their
 * orphans, so each can be found by its line of parents, and each one's CPU time reaches it. That
 * needs neither root nor control groups. */
#include "keeper_protocol.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static pid_t command;

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void tell(keeper_news news) {
    news.keeper = getpid();
    news.command = command;
    getrusage(RUSAGE_CHILDREN, &news.usage);
    send(KEEPER_CHANNEL_FD, &news, sizeof news, MSG_NOSIGNAL);
}

static void become_command(char **argv) {
    setpgid(0, 0);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (char **entry = environ; *entry != NULL; entry++)
        *entry += strlen(KEEPER_VARIABLE_PREFIX);
    execvp(argv[0], argv);
}

/* Returns 0, or why the command did not start. */
static int start(char **argv) {
    int ends[2];
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || pipe2(ends, O_CLOEXEC) != 0 ||
        (command = fork()) < 0)
        return errno;
    if (command == 0) {
        become_command(argv);
        _exit(write(ends[1], &errno, sizeof errno) > 0 ? 127 : 126);
    }
    close(ends[1]);
    int cause = 0;
    return read(ends[0], &cause, sizeof cause) > 0 ? cause : 0;
}

/* Returns false once no child is left. */
static bool reap(int first_options) {
    int status;
    pid_t pid = waitpid(-1, &status, first_options | __WALL);
    for (; pid > 0; pid = waitpid(-1, &status, WNOHANG | __WALL))
        if (pid == command)
            tell((keeper_news){.what = KEEPER_COMMAND_ENDED, .status = status, .time_s = now_s()});
    return pid == 0;
}

/* A child's number cannot pass to a stranger until we reap it, so only children are killed. Theirs
 * then become ours. Returns false if none could be killed, as when all run as another user. */
static bool kill_children(void) {
    DIR *all = opendir("/proc");
    bool killed = false;
    for (const struct dirent *entry; all != NULL && (entry = readdir(all)) != NULL;) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t info;
        if (pid > 0 && waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
            killed |= kill(pid, SIGKILL) == 0;
    }
    if (all != NULL)
        closedir(all);
    return killed;
}

static void keep(char **argv) {
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    setsid();
    prctl(PR_SET_NAME, "keeper");
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    struct pollfd events[] = {{.fd = KEEPER_CHANNEL_FD, .events = POLLIN},
                              {.fd = signalfd(-1, &signals, SFD_CLOEXEC), .events = POLLIN}};
    double start_s = now_s();
    int cause = events[1].fd < 0 ? errno : start(argv);
    tell((keeper_news){.what = KEEPER_STARTED, .status = cause, .time_s = start_s});
    /* Whoever feeds the command must notice when it stops reading. */
    close(STDIN_FILENO);

    bool some_left = reap(WNOHANG);
    while (some_left && events[0].revents == 0) {
        struct signalfd_siginfo info;
        if (poll(events, 2, -1) > 0 && events[1].revents != 0 &&
            read(events[1].fd, &info, sizeof info) > 0)
            some_left = reap(WNOHANG);
    }
    while (some_left && kill_children())
        some_left = reap(0);
    tell((keeper_news){.what = KEEPER_ALL_ENDED, .time_s = now_s()});
}

int main(int argc, char **argv) {
    if (argc < 2 || fcntl(KEEPER_CHANNEL_FD, F_SETFD, FD_CLOEXEC) != 0) {
        fputs(KEEPER_PROGRAM " is for objbench to start\n", stderr);
        return 2;
    }
    /* This process dies with objbench. The one that cleans up must outlive both. */
    pid_t keeper = fork();
    if (keeper == 0) {
        keep(argv + 1);
        return 0;
    }
    close(STDIN_FILENO);
    close(KEEPER_CHANNEL_FD);
    return keeper < 0 || waitpid(keeper, NULL, 0) < 0;
}
