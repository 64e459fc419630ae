#include "live_program.h"

#include "child.h"
#include "errors.h"
#include "model.h"
#include "output_file.h"
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FIRST_INTERVAL_MS = 4,
    LONGEST_WAIT_MS = 100,
    MAX_POINTS = 256,
    GRACE_MS = 1000,
    LAST_WORDS_BYTES = 1500,
};

typedef int descriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(descriptor, close, -1)

live_program *live_program_new(const char *const *argv, double timeout_s, GError **error) {
    char *scratch = scratch_folder_new(error);
    if (scratch == NULL)
        return NULL;
    live_program self = {.argv = argv,
                         .timeout_s = timeout_s,
                         .scratch = scratch,
                         .report_path = g_build_filename(scratch, "report", NULL),
                         .output_path = g_build_filename(scratch, "stdout", NULL),
                         .errors_path = g_build_filename(scratch, "stderr", NULL),
                         .input = live_input_new(scratch)};
    return g_memdup2(&self, sizeof self);
}

void live_program_free(live_program *self) {
    live_input_free(self->input);
    g_free(self->report_path);
    g_free(self->output_path);
    g_free(self->errors_path);
    scratch_folder_remove(self->scratch);
    g_free(self);
}

/* A session of its own also means no terminal, so a prompt fails where it would wait for ever. */
static void detach(gpointer signal_mask) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, signal_mask, NULL);
}

/* A new file, so that what an earlier run left behind cannot write to it. */
static int create(const char *path) {
    unlink(path);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

static gboolean spawn(const live_program *self, GStrv environment, int input, sigset_t *signal_mask,
                      GPid *pid, GError **error) {
    g_auto(descriptor) output = create(self->output_path);
    g_auto(descriptor) errors = create(self->errors_path);
    if (output < 0 || errors < 0)
        return fail_run(error, "cannot write in %s: %s", self->scratch, g_strerror(errno));
    g_auto(GStrv) whole =
        g_environ_setenv(g_strdupv(environment), PROBE_REPORT_VARIABLE, self->report_path, TRUE);
    return g_spawn_async_with_fds(NULL, (char **)self->argv, whole,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach,
                                  signal_mask, pid, input, output, errors, error);
}

static sigset_t end_signal(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

/* Leaves the child unreaped, so that its process group's number stays ours to signal. */
static gboolean ends_within(GPid pid, int wait_ms) {
    sigset_t set = end_signal();
    sigtimedwait(&set, NULL, &(struct timespec){wait_ms / 1000, wait_ms % 1000 * 1000000L});
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == pid;
}

/* 0 once the process has exited. */
static double resident_bytes(int pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid), *text = NULL;
    const char *second = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    return second != NULL ? g_ascii_strtod(second, NULL) * getpagesize() : 0;
}

static void keep_higher_of_each_two(GArray *timeline) {
    results_point *points = (results_point *)timeline->data;
    for (size_t i = 0; i < timeline->len / 2; i++)
        points[i] = points[2 * i + (points[2 * i + 1].rss_bytes >= points[2 * i].rss_bytes)];
    g_array_set_size(timeline, timeline->len / 2);
}

/* Returns FALSE if the program is still running. */
static gboolean watch(const live_program *self, GPid pid, int report, gint64 start_us,
                      GArray *timeline) {
    int interval_ms = FIRST_INTERVAL_MS;
    double due_ms = 0;
    while (!ends_within(pid, MIN(interval_ms, LONGEST_WAIT_MS))) {
        double elapsed_ms = (double)(g_get_monotonic_time() - start_us) / 1e3;
        if (interrupted() || (self->timeout_s > 0 && elapsed_ms > self->timeout_s * 1e3))
            return FALSE;
        /* Under a wrapper script, the interpreter is not our own child. */
        int interpreter = 0;
        if (elapsed_ms < due_ms ||
            pread(report, &interpreter, sizeof interpreter, offsetof(probe_report, pid)) < 0)
            continue;
        results_point point = {elapsed_ms, resident_bytes(interpreter)};
        if (point.rss_bytes > 0)
            g_array_append_val(timeline, point);
        if (timeline->len == MAX_POINTS) {
            keep_higher_of_each_two(timeline);
            interval_ms *= 2;
        }
        due_ms = elapsed_ms + interval_ms;
    }
    return TRUE;
}

static char *describe_ending(int status) {
    return WIFEXITED(status) ? g_strdup_printf("exited with status %d", WEXITSTATUS(status))
                             : g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(status),
                                               g_strsignal(WTERMSIG(status)));
}

static void follow(const live_program *self, GPid pid, int report, live_outcome *outcome,
                   gint64 start_us) {
    gboolean ended = watch(self, pid, report, start_us, outcome->timeline);
    outcome->wall_ns = 1e3 * (double)(g_get_monotonic_time() - start_us);
    if (!ended) {
        /* The program gets the chance to clean up that Ctrl-C would have given it. */
        kill(-pid, SIGINT);
        gint64 limit_us = g_get_monotonic_time() + GRACE_MS * G_TIME_SPAN_MILLISECOND;
        while (!ends_within(pid, LONGEST_WAIT_MS) && g_get_monotonic_time() < limit_us)
            continue;
    }
    kill(-pid, SIGKILL);
    int status = 0;
    struct rusage usage = {0};
    wait4(pid, &status, 0, &usage);
    outcome->cpu_ns = 1e9 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                      1e3 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    outcome->minor_faults = (double)usage.ru_minflt;
    outcome->exit_status = ended && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    outcome->ending = ended ? describe_ending(status)
                            : g_strdup_printf("was stopped after %g s", self->timeout_s);
}

static gboolean run_with_input(live_program *self, GStrv environment, int input, int report,
                               live_outcome *outcome, GError **error) {
    sigset_t blocked = end_signal(), before;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    GPid pid;
    gint64 start_us = g_get_monotonic_time();
    gboolean started = spawn(self, environment, input, &before, &pid, error);
    if (started)
        follow(self, pid, report, outcome, start_us);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

gboolean live_program_run(live_program *self, GStrv environment, probe_task task,
                          live_outcome *outcome, GError **error) {
    *outcome = (live_outcome){.probe.task = task,
                              .timeline = g_array_new(FALSE, FALSE, sizeof(results_point))};
    if (interrupted())
        return fail_run(error, "interrupted");
    const ssize_t size = sizeof outcome->probe;
    g_auto(descriptor) report = create(self->report_path);
    if (report < 0 || write(report, &outcome->probe, size) != size)
        return fail_run(error, "cannot write in %s: %s", self->scratch, g_strerror(errno));
    /* A proof ends before the program would read anything. */
    g_auto(descriptor) input = task == PROBE_PROVE ? -1 : live_input_begin(self->input, error);
    if (task != PROBE_PROVE && input < 0)
        return FALSE;
    gboolean ran = run_with_input(self, environment, input, report, outcome, error);
    if (!live_input_end(self->input, ran ? error : NULL) || !ran)
        return FALSE;
    if (pread(report, &outcome->probe, size, 0) != size)
        return fail_run(error, "cannot read %s", self->report_path);
    return !interrupted() || fail_run(error, "interrupted");
}

void live_outcome_clear(live_outcome *outcome) {
    g_clear_pointer(&outcome->ending, g_free);
    g_clear_pointer(&outcome->timeline, g_array_unref);
}

char *live_program_last_words(const live_program *self) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(self->errors_path, FALSE, NULL);
    gsize length = file != NULL ? g_mapped_file_get_length(file) : 0;
    if (length == 0)
        return g_strdup("");
    gsize kept = MIN(length, LAST_WORDS_BYTES);
    g_autofree char *tail =
        g_utf8_make_valid(g_mapped_file_get_contents(file) + length - kept, (gssize)kept);
    const char *line_end = kept < length ? strchr(g_strchomp(tail), '\n') : NULL;
    return g_strchomp(g_strdup(line_end != NULL ? line_end + 1 : tail));
}

char *live_program_output_digest(const live_program *self) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(self->output_path, FALSE, NULL);
    g_autoptr(GBytes) bytes = file != NULL ? g_mapped_file_get_bytes(file) : g_bytes_new("", 0);
    return g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
}

static const char *const kept_names[] = {"program.stdout", "program.stderr"};

gboolean live_program_keep_output(const live_program *self, GError **error) {
    const char *paths[] = {self->output_path, self->errors_path};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *kept = g_build_filename(self->scratch, kept_names[i], NULL);
        if (rename(paths[i], kept) != 0)
            return fail_run(error, "cannot write %s: %s", kept, g_strerror(errno));
    }
    return TRUE;
}

gboolean live_program_save_output(const live_program *self, const char *folder, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(kept_names); i++) {
        g_autofree char *kept = g_build_filename(self->scratch, kept_names[i], NULL);
        g_autofree char *path = g_build_filename(folder, kept_names[i], NULL);
        g_autoptr(GMappedFile) file = g_mapped_file_new(kept, FALSE, error);
        if (file == NULL)
            return FALSE;
        gssize length = (gssize)g_mapped_file_get_length(file);
        if (!output_write(path, length > 0 ? g_mapped_file_get_contents(file) : "", length, error))
            return FALSE;
    }
    return TRUE;
}
