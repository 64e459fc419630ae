#include "child.h"

#include "errors.h"
#include "guardian.h"
#include "seconds.h"
#include "secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_ERROR_BYTES = 4096 };
/* How soon a wait notices an interrupt that another thread took. */
#define POLL_S 0.1

struct child {
    pid_t pid;
    child_place place;
    /* Readable once it has ended. */
    int pid_fd;
    /* Files in memory, which unlike pipes never make it wait for us; -1 if it has its own. */
    int output, errors;
};

static atomic_bool interrupt_seen;

static void on_interrupt(int signal_number) {
    (void)signal_number;
    interrupt_seen = 1;
}

static atomic_uint continues_seen;

static void on_continue(int signal_number) {
    (void)signal_number;
    continues_seen++;
}

unsigned suspensions(void) {
    return continues_seen;
}

void interrupts_catch(void) {
    sigaction(SIGCONT, &(struct sigaction){.sa_handler = on_continue, .sa_flags = SA_RESTART},
              NULL);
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

bool interrupted(void) {
    return interrupt_seen;
}

/* GLib resets these in every child. */
static const int reset_signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGPIPE};

typedef struct birth {
    child_place place;
    pid_t parent;
    bool ignored[G_N_ELEMENTS(reset_signals)];
} birth;

static void take_place(gpointer data) {
    const birth *self = data;
    if (self->place == CHILD_OWN_GROUP)
        setpgid(0, 0);
    if (self->place == CHILD_OWN_SESSION)
        setsid();
    for (size_t i = 0; i < G_N_ELEMENTS(reset_signals); i++)
        if (self->ignored[i])
            signal(reset_signals[i], SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != self->parent)
        raise(SIGKILL);
}

/* While SIGCHLD is ignored, as our parent may have left it, the kernel throws exit statuses away
 * and a crash would read as success. Gives a pointer that is not NULL if it was ignored. */
static gpointer keep_exit_statuses(G_GNUC_UNUSED gpointer unused) {
    struct sigaction before;
    sigaction(SIGCHLD, NULL, &before);
    if (before.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
    return GINT_TO_POINTER(before.sa_handler == SIG_IGN);
}

static bool spawn(const child_request *request, child_streams streams, pid_t *pid, GError **error) {
    static GOnce once = G_ONCE_INIT;
    bool ignored_children = g_once(&once, keep_exit_statuses, NULL) != NULL;
    birth how = {.place = request->place, .parent = getpid()};
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD;
    if (request->place == CHILD_STAND_IN) {
        flags |= G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CHILD_INHERITS_STDIN;
        for (size_t i = 0; i < G_N_ELEMENTS(reset_signals); i++) {
            struct sigaction ours;
            sigaction(reset_signals[i], NULL, &ours);
            how.ignored[i] =
                ours.sa_handler == SIG_IGN || (reset_signals[i] == SIGCHLD && ignored_children);
        }
    } else {
        flags |= (streams.output < 0 ? G_SPAWN_STDOUT_TO_DEV_NULL : 0) |
                 (streams.errors < 0 ? G_SPAWN_STDERR_TO_DEV_NULL : 0);
    }
    return g_spawn_async_with_pipes_and_fds(
        request->directory, request->argv, request->environment, flags, take_place, &how,
        streams.input, streams.output, streams.errors, &streams.channel, &(int){CHILD_CHANNEL_FD},
        streams.channel >= 0, pid, NULL, NULL, NULL, error);
}

static void child_free(child *self) {
    const int descriptors[] = {self->pid_fd, self->output, self->errors};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    g_free(self);
}

int child_memory_file(void) {
    int fd = memfd_create("objbench-output", MFD_CLOEXEC);
    if (fd >= 0)
        fcntl(fd, F_SETFL, O_APPEND);
    return fd;
}

static bool must_stop(const child_request *request) {
    return interrupted() && !request->outlasts_interrupts;
}

child *child_start(const child_request *request, GError **error) {
    if (must_stop(request)) {
        (void)fail_run(error, "interrupted");
        return NULL;
    }
    child *self = g_new(child, 1);
    *self = (child){.place = request->place, .pid_fd = -1, .output = -1, .errors = -1};
    child_streams streams =
        request->streams != NULL ? *request->streams : (child_streams){-1, -1, -1, -1};
    bool ready = true;
    if (request->streams == NULL && request->place != CHILD_STAND_IN)
        streams.output = streams.errors = CHILD_KEPT;
    if (streams.output == CHILD_KEPT)
        ready = (streams.output = self->output = child_memory_file()) >= 0;
    if (streams.errors == CHILD_KEPT)
        ready &= (streams.errors = self->errors = child_memory_file()) >= 0;
    if (!ready)
        (void)fail_run(error, "cannot start '%s': %s", request->argv[0], g_strerror(errno));
    if (!ready || !spawn(request, streams, &self->pid, error)) {
        child_free(self);
        return NULL;
    }
    self->pid_fd = (int)syscall(SYS_pidfd_open, self->pid, 0);
    if (self->place != CHILD_STAND_IN)
        guardian_watch_group(self->pid);
    return self;
}

pid_t child_pid(const child *self) {
    return self->pid;
}

void child_signal(const child *self, int signal_number) {
    kill(self->place == CHILD_STAND_IN ? self->pid : -self->pid, signal_number);
}

/* Leaves the child unreaped, so that its process group's number stays ours to signal. */
static bool has_ended(const child *self) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)self->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid == self->pid;
}

bool child_wait(child *self, double seconds) {
    /* Before Linux 5.3 there is no descriptor to wait on. */
    struct timespec wait = timespec_of(self->pid_fd >= 0 ? seconds : MIN(seconds, 0.001));
    ppoll(&(struct pollfd){.fd = self->pid_fd, .events = POLLIN}, 1, &wait, NULL);
    return has_ended(self);
}

void child_stop(child *self) {
    child_signal(self, SIGSTOP);
    siginfo_t info;
    while (waitid(P_PID, (id_t)self->pid, &info, WSTOPPED | WEXITED | WNOWAIT) != 0 &&
           errno == EINTR)
        continue;
}

static off_t size_of(int fd) {
    return fd >= 0 ? lseek(fd, 0, SEEK_END) : 0;
}

static GString *read_end(int fd, off_t most_bytes) {
    off_t size = size_of(fd), wanted = MIN(size, most_bytes);
    GString *text = g_string_set_size(g_string_new(NULL), (gsize)wanted);
    ssize_t length = wanted > 0 ? pread(fd, text->str, (size_t)wanted, size - wanted) : 0;
    g_string_truncate(text, (gsize)MAX(length, 0));
    /* A secret that is cut in two would not be recognised. */
    return g_string_erase(text, 0, wanted < size ? (gssize)strcspn(text->str, " \n") : 0);
}

char *child_describe_ending(int status) {
    if (WIFEXITED(status))
        return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    return g_strdup_printf("was killed by signal %d (%s)%s", WTERMSIG(status),
                           g_strsignal(WTERMSIG(status)),
                           WTERMSIG(status) == SIGXFSZ ? "; raise `ulimit -f`" : "");
}

void child_finish(child *self, child_result *result) {
    child_signal(self, SIGKILL);
    if (self->place != CHILD_STAND_IN)
        guardian_forget_group(self->pid);
    int status = 0;
    struct rusage usage = {0};
    while (wait4(self->pid, &status, 0, &usage) < 0 && errno == EINTR)
        continue;
    if (result != NULL)
        *result = (child_result){.output = read_end(self->output, G_MAXINT32),
                                 .errors = read_end(self->errors, KEPT_ERROR_BYTES),
                                 .failure = status != 0 ? child_describe_ending(status) : NULL,
                                 .exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                                 .wait_status = status,
                                 .usage = usage};
    child_free(self);
}

/* Returns false if the child fell silent for too long. Only time spent waiting counts, so that
 * being suspended is not taken for a hang. */
static bool wait_while_it_talks(child *self, const child_request *request) {
    double timeout_s = request->timeout_s;
    double silent_s = 0;
    for (off_t heard = 0; !must_stop(request);) {
        double start_s = seconds_now();
        if (child_wait(self, POLL_S))
            break;
        double waited_s = MIN(seconds_now() - start_s, POLL_S);
        off_t said = size_of(self->output), complained = size_of(self->errors);
        silent_s = said > heard ? 0 : silent_s + waited_s;
        heard = said;
        if (complained > KEPT_ERROR_BYTES)
            fallocate(self->errors, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                      complained - KEPT_ERROR_BYTES);
        if (timeout_s > 0 && silent_s > timeout_s)
            return false;
    }
    return true;
}

void child_result_hung(child_result *result, double timeout_s) {
    g_free(result->failure);
    result->failure = g_strdup_printf("hung for %g s and was stopped", timeout_s);
}

bool child_run(const child_request *request, child_result *result, GError **error) {
    child *self = child_start(request, error);
    if (self == NULL) {
        *result = (child_result){.output = g_string_new(NULL), .errors = g_string_new(NULL)};
        return false;
    }
    bool finished = wait_while_it_talks(self, request);
    child_finish(self, result);
    if (!finished)
        child_result_hung(result, request->timeout_s);
    return !must_stop(request) || fail_run(error, "interrupted");
}

char *child_complaint(const child_result *result) {
    g_autofree char *said = g_strstrip(g_strdup(result->errors->str));
    return *said != '\0' ? secrets_text(said) : g_strconcat("it ", result->failure, NULL);
}

void child_result_clear(child_result *result) {
    if (result->output != NULL) {
        g_string_free(result->output, TRUE);
        g_string_free(result->errors, TRUE);
    }
    g_free(result->failure);
    *result = (child_result){0};
}
