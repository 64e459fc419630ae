#include "stilled_clock.h"

#include "environment.h"
#include "errors.h"
#include "seconds.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

bool stilled_clock_open(stilled_clock *self, const char *libexec, GStrv *environment,
                        GError **error) {
    *self = (stilled_clock){0};
    /* A sanitizer must be the first library of its process, and such a build is not for timing. */
    if (OBJBENCH_IS_SANITIZED)
        return true;
    g_autofree char *part = g_build_filename(libexec, TURN_CLOCK_PART, NULL);
    if (access(part, R_OK) != 0)
        return fail_run(error, "%s is missing; install objbench again", part);
    int file = memfd_create("objbench-clock", MFD_CLOEXEC);
    turn_clock *shared =
        file >= 0 && ftruncate(file, sizeof *shared) == 0
            ? mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    if (shared == MAP_FAILED) {
        (void)fail_run(error, "cannot share a clock: %s", g_strerror(errno));
        if (file >= 0)
            close(file);
        return false;
    }
    *self = (stilled_clock){.shared = shared, .file = file};
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    *environment =
        g_environ_setenv(environment_preload(*environment, part), TURN_CLOCK_VARIABLE, path, true);
    return true;
}

void stilled_clock_close(stilled_clock *self) {
    if (self->shared == NULL)
        return;
    munmap(self->shared, sizeof *self->shared);
    close(self->file);
    self->shared = NULL;
}

void stilled_clock_stop(stilled_clock *self) {
    self->stopped_s = seconds_now();
}

void stilled_clock_resume(stilled_clock *self) {
    if (self->shared != NULL && self->stopped_s > 0)
        self->shared->waited_ns += (int64_t)(1e9 * (seconds_now() - self->stopped_s));
}
