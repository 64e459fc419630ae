/* objbench's end of the ring: it drains the recorder's segments into the file. */
#include "recording.h"

#include "attach_environment.h"
#include "errors.h"
#include "recorded_process.h"
#include "trace_frame.h"
#include "translator.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct recording {
    const recording_request *request;
    recording_result *result;
    int file;
    /* The file's name until a Python starts. NULL after that, or if it is a device or a pipe. */
    char *provisional_path;
    int ring_file;
    recording_ring *ring;
    uint64_t drained;
    /* Both are set from when a Python starts until the trace is finished. */
    trace_writer *writer;
    translator *translator;
    bool began;
} recording;

/* Guards against a slip such as -o app.py. A damaged or outdated trace is still a trace. */
static bool may_replace(const char *path) {
    uint8_t start[TRACE_HEADER_BYTES];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t count = read(file, start, sizeof start);
    close(file);
    return count == 0 || (count > 0 && trace_has_magic(start, (size_t)count));
}

static gboolean open_output(recording *self, GError **error) {
    const char *path = self->request->path;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        self->file = open(path, O_WRONLY | O_CLOEXEC);
    } else if (exists && !may_replace(path)) {
        return fail_input(error, "'%s' exists and is not a trace; remove it, or give another -o",
                          path);
    } else {
        self->provisional_path = g_strconcat(path, ".XXXXXX", NULL);
        self->file = g_mkstemp_full(self->provisional_path, O_WRONLY | O_CLOEXEC, 0600);
    }
    return self->file >= 0 || fail_input(error, "cannot write '%s': %s", path, g_strerror(errno));
}

/* A memory file counts against the file size limit, though it is on no disk. */
static bool size_ring_file(int file) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    if (limit.rlim_max < sizeof(recording_ring)) {
        errno = EFBIG;
        return false;
    }
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    bool sized = ftruncate(file, sizeof(recording_ring)) == 0;
    setrlimit(RLIMIT_FSIZE, &limit);
    return sized;
}

static gboolean open_ring(recording *self, GError **error) {
    self->ring_file = memfd_create("objbench-ring", MFD_CLOEXEC);
    recording_ring *ring = MAP_FAILED;
    if (self->ring_file >= 0 && size_ring_file(self->ring_file))
        ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, self->ring_file, 0);
    if (ring == MAP_FAILED)
        return fail_run(error, "cannot share memory with the program: %s", g_strerror(errno));
    ring->reader = getpid();
    ring->header.has_values = self->request->has_values;
    ring->omit_paths = self->request->omit_paths;
    ring->ending = TRACE_ENDED_ABRUPTLY;
    sem_init(&ring->news, true, 0);
    sem_init(&ring->vacant, true, RING_SEGMENTS - 1);
    self->ring = ring;
    return TRUE;
}

static gboolean start_program(recording *self, GError **error) {
    g_auto(GStrv) environment = g_get_environ();
    g_autofree char *ring_path = g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), self->ring_file);
    environment = g_environ_setenv(environment, RING_VARIABLE, ring_path, TRUE);
    return attach_environment(&environment, self->request->libexec, RECORDER_PLUGIN, error) &&
           recorded_process_start(self->request->argv, environment, &self->ring->news, error);
}

static void close_ring(recording *self) {
    self->ring->closed = true;
    sem_post(&self->ring->vacant);
}

/* The file takes its name now, so that whatever becomes of us, its whole chunks are there. */
static void begin_trace(recording *self) {
    self->began = true;
    if (self->provisional_path == NULL ||
        rename(self->provisional_path, self->request->path) == 0) {
        g_clear_pointer(&self->provisional_path, g_free);
        self->writer = trace_writer_new(self->file, &self->ring->header, &self->request->writer);
    }
    if (self->writer != NULL) {
        self->translator = translator_new(self->writer);
    } else {
        self->result->written = (trace_written){.ending = TRACE_ENDED_WITH_FILE, .failure = errno};
        close_ring(self);
    }
}

static void finish_trace(recording *self, trace_ending ending) {
    close_ring(self);
    trace_status last = translator_finish(g_steal_pointer(&self->translator));
    self->result->recorded_cpu_s = (double)last.cpu_us / 1e6;
    self->result->written = trace_writer_finish(g_steal_pointer(&self->writer), ending);
}

static bool translate_segment(recording *self) {
    ring_segment *segment = &self->ring->segments[self->drained++ % RING_SEGMENTS];
    bool writing = translator_feed(self->translator, segment->records, segment->count);
    segment->count = 0;
    return writing;
}

/* A service may run on for days, so the user hears at once that its file is done. */
static void stop_early(recording *self) {
    finish_trace(self, TRACE_ENDED_AT_SIZE_LIMIT);
    int failure = self->result->written.failure;
    fprintf(stderr, "objbench: recording has stopped (%s); the program goes on\n",
            failure != 0 ? g_strerror(failure) : "--max-size reached");
}

static void drain(recording *self) {
    if (!self->began && self->ring->started)
        begin_trace(self);
    while (self->writer != NULL && self->drained < self->ring->published) {
        if (translate_segment(self))
            sem_post(&self->ring->vacant);
        else
            stop_early(self);
    }
}

static void follow_program(recording *self) {
    for (bool ended = false; !ended;) {
        sem_wait(&self->ring->news);
        ended = recorded_process_ended(&self->result->wait_status);
        drain(self);
    }
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    self->result->command_cpu_s = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                                  (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
    if (self->writer == NULL)
        return;
    translate_segment(self);
    trace_ending ending = self->ring->ending;
    if (ending == TRACE_ENDED_ABRUPTLY && WIFSIGNALED(self->result->wait_status))
        ending = TRACE_ENDED_BY_SIGNAL;
    finish_trace(self, ending);
}

static gboolean record(recording *self, GError **error) {
    if (!open_ring(self, error) || !start_program(self, error))
        return FALSE;
    follow_program(self);
    const trace_written *written = &self->result->written;
    if (!self->began)
        return fail_input(error,
                          "nothing was recorded: '%s' did not start the CPython 3.14 that objbench "
                          "was built for, or is linked statically",
                          self->request->argv[0]);
    if (written->operations == 0 && written->failure != 0)
        return fail_run(error, "nothing was recorded: cannot write '%s': %s", self->request->path,
                        g_strerror(written->failure));
    return TRUE;
}

gboolean recording_run(const recording_request *request, recording_result *result, GError **error) {
    recording self = {.request = request, .result = result, .ring_file = -1};
    gboolean recorded = open_output(&self, error) && record(&self, error);
    if (self.ring != NULL)
        munmap(self.ring, sizeof *self.ring);
    if (self.ring_file >= 0)
        close(self.ring_file);
    if (self.file >= 0) {
        close(self.file);
        if (self.provisional_path != NULL)
            unlink(self.provisional_path);
    }
    g_free(self.provisional_path);
    return recorded;
}
