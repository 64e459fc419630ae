#include "live_input.h"

#include "errors.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { POLL_MS = 20 };

struct live_input {
    /* Where our standard input stood, or -1 if it cannot seek. */
    off_t origin;
    char *copy_path;
    bool copied;

    /* During the first run. The relay closes both. */
    GThread *relay;
    FILE *copy;
    int to_program;
    atomic_bool run_ended;
    int copy_errno;
};

live_input *live_input_new(const char *scratch) {
    live_input *self = g_new0(live_input, 1);
    self->origin = lseek(STDIN_FILENO, 0, SEEK_CUR);
    self->copy_path = g_build_filename(scratch, "stdin", NULL);
    return self;
}

void live_input_free(live_input *self) {
    g_free(self->copy_path);
    g_free(self);
}

static bool await(const live_input *self, int descriptor, short events) {
    while (!self->run_ended)
        if (poll(&(struct pollfd){descriptor, events, 0}, 1, POLL_MS) > 0)
            return true;
    return false;
}

static bool pass_on(const live_input *self, const char *bytes, ssize_t length) {
    while (length > 0 && await(self, self->to_program, POLLOUT)) {
        ssize_t written = write(self->to_program, bytes, (size_t)length);
        if (written < 0 && errno != EAGAIN)
            break;
        bytes += MAX(written, 0);
        length -= MAX(written, 0);
    }
    return length == 0;
}

static gpointer relay(gpointer data) {
    live_input *self = data;
    /* A program that stops reading must not kill us with SIGPIPE. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    char buffer[1 << 16];
    while (await(self, STDIN_FILENO, POLLIN)) {
        ssize_t length = read(STDIN_FILENO, buffer, sizeof buffer);
        if (length > 0 && fwrite(buffer, (size_t)length, 1, self->copy) != 1)
            self->copy_errno = errno;
        if (length <= 0 || self->copy_errno != 0 || !pass_on(self, buffer, length))
            break;
    }
    if (fclose(self->copy) != 0)
        self->copy_errno = errno;
    close(self->to_program);
    return NULL;
}

static int start_relay(live_input *self) {
    int ends[2];
    if ((self->copy = fopen(self->copy_path, "we")) == NULL)
        return -1;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        fclose(self->copy);
        return -1;
    }
    self->to_program = ends[1];
    g_unix_set_fd_nonblocking(self->to_program, true, NULL);
    self->relay = g_thread_new("stdin", relay, self);
    self->copied = true;
    return ends[0];
}

/* Copies that run at once each need an offset of their own, which dup would not give. */
static int rewound_input(off_t origin) {
    int file = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        file = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    lseek(file, origin, SEEK_SET);
    return file;
}

static int open_input(live_input *self) {
    if (isatty(STDIN_FILENO) || errno == EBADF)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (self->origin >= 0)
        return rewound_input(self->origin);
    return self->copied ? open(self->copy_path, O_RDONLY | O_CLOEXEC) : start_relay(self);
}

int live_input_begin(live_input *self, GError **error) {
    int descriptor = open_input(self);
    if (descriptor < 0)
        (void)fail_run(error, "cannot pass on standard input: %s", g_strerror(errno));
    return descriptor;
}

bool live_input_end(live_input *self, GError **error) {
    if (self->relay != NULL) {
        self->run_ended = true;
        g_thread_join(g_steal_pointer(&self->relay));
    }
    return self->copy_errno == 0 ||
           fail_run(error, "cannot keep a copy of standard input: %s; redirect it from a file",
                    g_strerror(self->copy_errno));
}
