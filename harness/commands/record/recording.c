/* objbench's end of the rings: it drains each recorder's segments into that process's file. */
#include "recording.h"

#include "attach.h"
#include "attach_environment.h"
#include "environment.h"
#include "errors.h"
#include "recorded_process.h"
#include "secrets.h"
#include "trace_family.h"
#include "trace_file.h"
#include "translator.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Nothing announces the end of a process that is not our child. */
    POLL_MS = 20,
    /* Helpers such as a fork server leave just after the command. */
    GRACE_MS = 2000,
    /* A fork that calls exec within so many events was only the way to start a program. */
    LAUNCH_OPERATIONS = 20000,
    /* A program is past its start when it has made so many blocks outside imports, and one for
     * so many inside them. Reading options and printing a traceback take fewer. */
    START_BLOCKS = 10000,
    START_IMPORT_PARTS = 5,
};

typedef struct recording recording;

/* One ring, from when it has a trace or is refused one, until its process is gone. */
typedef struct stream {
    recording *owner;
    recording_ring *ring;
    bool in_use;
    uint64_t drained;
    recorded_trace *trace;
    trace_file file;
    /* Both are set until the trace is finished. */
    trace_writer *writer;
    translator *translator;
} stream;

/* Finished, but not kept before it is known whether the program failed at its start. */
typedef struct doubtful_trace {
    recorded_trace *trace;
    trace_file file;
    bool never_began;
} doubtful_trace;

struct recording {
    const recording_request *request;
    recording_result *result;
    /* Opened before the program starts, and handed to the first stream. */
    trace_file first_file;
    int shared_file;
    recording_hub *hub;
    unsigned ring_count, traces_begun, pythons_begun;
    /* What tells this recording's traces from others beside them. */
    uint64_t number;
    translator_work work;
    bool first_python_failed;
    /* Of doubtful_trace. */
    GArray *doubtful;
    stream streams[HUB_MAX_RINGS];
};

static void free_trace(gpointer item) {
    recorded_trace *trace = item;
    g_free(trace->path);
    g_free(trace->command);
    g_clear_error(&trace->failure);
    g_free(trace);
}

void recording_result_clear(recording_result *result) {
    g_clear_pointer(&result->traces, g_ptr_array_unref);
    g_clear_pointer(&result->first_program, g_free);
}

/* A memory file counts against the file size limit, though it is on no disk. */
static bool size_shared_file(int file, size_t bytes) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    if (limit.rlim_max < bytes) {
        errno = EFBIG;
        return false;
    }
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    bool sized = ftruncate(file, (off_t)bytes) == 0;
    setrlimit(RLIMIT_FSIZE, &limit);
    return sized;
}

static bool open_hub(recording *self, GError **error) {
    size_t bytes = hub_ring_offset(self->ring_count);
    self->shared_file = memfd_create("objbench-rings", MFD_CLOEXEC);
    recording_hub *hub = MAP_FAILED;
    if (self->shared_file >= 0 && size_shared_file(self->shared_file, bytes))
        hub = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, self->shared_file, 0);
    if (hub == MAP_FAILED)
        return fail_run(error, "cannot share memory with the program: %s", g_strerror(errno));
    hub->reader = getpid();
    hub->has_values = self->request->has_values;
    hub->omit_paths = self->request->omit_paths;
    hub->follow = self->request->follow;
    sem_init(&hub->news, true, 0);
    self->hub = hub;
    for (unsigned i = 0; i < self->ring_count; i++)
        self->streams[i] =
            (stream){.owner = self, .ring = (void *)((char *)hub + hub_ring_offset(i))};
    return true;
}

static bool start_program(recording *self, GError **error) {
    const recording_request *request = self->request;
    g_auto(GStrv) environment = g_get_environ();
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), self->shared_file);
    environment = g_environ_setenv(environment, RING_VARIABLE, path, TRUE);
    environment = request->follow ? g_environ_setenv(environment, ATTACH_FOLLOW_VARIABLE, "1", TRUE)
                                  : g_environ_unsetenv(environment, ATTACH_FOLLOW_VARIABLE);
    g_autofree char *interposer = g_build_filename(request->libexec, INTERPOSE_LIBRARY, NULL);
    if (access(interposer, R_OK) != 0)
        return fail_input(error, "%s is missing; install objbench again", interposer);
    environment = environment_preload(environment, interposer);
    return attach_environment(&environment, request->libexec, RECORDER_PLUGIN, error) &&
           recorded_process_start(request->argv, environment, &self->hub->news, error);
}

/* `parent` is NULL unless the process is being forked. */
static void begin_trace(stream *self, stream *parent) {
    recording *owner = self->owner;
    unsigned number = owner->traces_begun++;
    owner->pythons_begun += parent == NULL;
    self->in_use = true;
    self->drained = 0;
    recorded_trace *trace = self->trace = g_new0(recorded_trace, 1);
    trace->path = trace_family_path(owner->request->path, number);
    trace->forked = parent != NULL;
    g_ptr_array_add(owner->result->traces, trace);
    if (number == 0) {
        self->file = owner->first_file;
        owner->first_file.staged = NULL;
    } else if (!trace_file_open(&self->file, trace->path, &trace->failure)) {
        return;
    }
    trace_file_begin(&self->file);
    int fd = self->file.staged->fd;
    self->writer = parent != NULL
                       ? trace_writer_fork(parent->writer, fd)
                       : trace_writer_new(fd, &self->ring->header, &owner->request->writer);
    if (self->writer == NULL) {
        (void)fail_run(&trace->failure, "cannot write '%s': %s", trace->path,
                       parent != NULL ? "its parent's trace has stopped" : g_strerror(ENOMEM));
        trace_file_discard(&self->file);
        return;
    }
    if (parent == NULL && owner->request->follow)
        trace_write(self->writer,
                    &(trace_event){.kind = TRACE_RECORDING, .recording = owner->number});
    self->translator = parent != NULL
                           ? translator_fork(parent->translator, self->writer)
                           : translator_new(self->writer, owner->request->omit_paths, &owner->work);
}

static void on_fork(void *context, unsigned ring) {
    stream *parent = context;
    begin_trace(&parent->owner->streams[ring], parent);
}

static bool is_past_start(const recording *self) {
    /* Each doubtful trace holds a descriptor. */
    return self->work.own >= MAX(START_BLOCKS, self->work.imported / START_IMPORT_PARTS) ||
           self->doubtful->len >= HUB_MAX_RINGS;
}

static void settle_file(stream *self) {
    recording *owner = self->owner;
    recorded_trace *trace = self->trace;
    const trace_written *written = &trace->written;
    bool is_first = trace == owner->result->traces->pdata[0];
    bool never_began = is_first && !self->ring->program_began;
    owner->first_python_failed |= is_first && self->ring->failed;
    if (written->failure != 0 && (self->file.replaces || written->operations == 0)) {
        (void)fail_run(&trace->failure, "%s: cannot write '%s': %s",
                       self->file.replaces ? "the earlier trace is kept" : "nothing was recorded",
                       trace->path, g_strerror(written->failure));
        trace_file_discard(&self->file);
    } else if (written->operations == 0 && written->ending == TRACE_ENDED_AT_SIZE_LIMIT) {
        (void)fail_run(&trace->failure, "no room for '%s': its parent's history fills --max-size",
                       trace->path);
        trace_file_discard(&self->file);
    } else if (trace->forked &&
               (written->operations == 0 || (written->ending == TRACE_ENDED_BY_EXEC &&
                                             written->operations < LAUNCH_OPERATIONS))) {
        trace_file_discard(&self->file);
        g_ptr_array_remove(owner->result->traces, g_steal_pointer(&self->trace));
    } else if ((never_began || self->file.replaces) && !is_past_start(owner) &&
               written->ending != TRACE_ENDED_AT_SIZE_LIMIT) {
        doubtful_trace doubtful = {trace, self->file, never_began};
        g_array_append_val(owner->doubtful, doubtful);
    } else {
        (void)trace_file_keep(&self->file, &trace->failure);
    }
}

/* Only whole arguments count, since a part of one may pass for something else. */
static char *describe_process(const recording_ring *ring) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    const char *last = ring->command + sizeof ring->command - 1;
    for (const char *word = ring->command, *end;
         (end = memchr(word, '\0', (size_t)(last - word))) != NULL && end > word; word = end + 1)
        g_ptr_array_add(words, g_strndup(word, (size_t)(end - word)));
    if (words->len == 0)
        return g_strdup("?");
    g_ptr_array_add(words, NULL);
    return secrets_process((const char *const *)words->pdata);
}

static void finish_trace(stream *self, trace_ending ending) {
    recorded_trace *trace = self->trace;
    trace->pid = self->ring->pid;
    trace->command = describe_process(self->ring);
    translator_finish(g_steal_pointer(&self->translator));
    trace->written = trace_writer_finish(g_steal_pointer(&self->writer), ending);
    settle_file(self);
}

static void close_ring(stream *self) {
    if (!atomic_exchange(&self->ring->closed, true))
        sem_post(&self->ring->vacant);
}

static bool translate_segment(stream *self) {
    ring_segment *segment = &self->ring->segments[self->drained++ % RING_SEGMENTS];
    bool writing =
        translator_feed(self->translator, segment->records, segment->count, on_fork, self);
    segment->count = 0;
    return writing;
}

/* A service may run on for days, so the user hears at once that its file is done. */
static void stop_early(stream *self) {
    g_autofree char *path = g_strdup(self->trace->path);
    finish_trace(self, TRACE_ENDED_AT_SIZE_LIMIT);
    int failure = self->trace != NULL ? self->trace->written.failure : 0;
    g_printerr("objbench: recording to %s has stopped (%s); the program goes on\n", path,
               failure != 0 ? g_strerror(failure) : "--max-size reached");
}

/* Takes only what is there now, so that one busy process cannot keep the others waiting. */
static void drain(stream *self) {
    for (uint64_t published = self->ring->published;
         self->writer != NULL && self->drained < published;) {
        if (translate_segment(self))
            sem_post(&self->ring->vacant);
        else
            stop_early(self);
    }
    if (self->writer == NULL)
        close_ring(self);
}

static bool process_is_gone(recording_ring *ring) {
    int state = pthread_mutex_trylock(&ring->alive);
    if (state == 0 || state == EOWNERDEAD)
        pthread_mutex_unlock(&ring->alive);
    return state != EBUSY;
}

static void end_stream(stream *self, trace_ending ending) {
    drain(self);
    if (self->writer != NULL) {
        translate_segment(self);
        finish_trace(self, ending);
    }
    close_ring(self);
    self->in_use = false;
}

static void vacate_ring(recording *self, unsigned number) {
    bool reusable = self->request->follow &&
                    fallocate(self->shared_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                              (off_t)hub_ring_offset(number), sizeof(recording_ring)) == 0;
    self->hub->states[number] = reusable ? RING_VACANT : RING_TAKEN;
}

/* Returns whether any process that has a ring still runs. */
static bool tend_rings(recording *self) {
    bool started[HUB_MAX_RINGS] = {0}, running = false;
    for (unsigned i = 0; i < self->ring_count; i++)
        started[i] = self->hub->states[i] == RING_STARTED;
    /* A fork's trace begins when its parent's ring is drained, and it may have forked by then. */
    for (unsigned begun = UINT_MAX; begun != self->traces_begun;) {
        begun = self->traces_begun;
        for (unsigned i = 0; i < self->ring_count; i++) {
            stream *each = &self->streams[i];
            if (started[i] && !each->in_use && !each->ring->forked)
                begin_trace(each, NULL);
            if (started[i] && each->in_use)
                drain(each);
        }
    }
    for (unsigned i = 0; i < self->ring_count; i++) {
        stream *each = &self->streams[i];
        if (!started[i])
            continue;
        /* Its parent's trace stopped before the fork. */
        self->hub->missed_forks += !each->in_use;
        each->in_use = true;
        if (process_is_gone(each->ring)) {
            end_stream(each, each->ring->ending);
            vacate_ring(self, i);
        } else {
            running = true;
        }
    }
    return running;
}

static void await_news(recording *self) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long ns = deadline.tv_nsec + POLL_MS * 1000000L;
    deadline = (struct timespec){deadline.tv_sec + ns / 1000000000, ns % 1000000000};
    sem_timedwait(&self->hub->news, &deadline);
}

/* A child may have been forked and not yet have started. */
static bool is_any_starting(const recording *self) {
    for (unsigned i = 0; self->request->follow && i < self->ring_count; i++)
        if (self->hub->states[i] != RING_VACANT && self->streams[i].in_use)
            return true;
    return false;
}

static void follow_program(recording *self) {
    while (!recorded_process_ended(&self->result->wait_status)) {
        await_news(self);
        tend_rings(self);
    }
    gint64 deadline_us = g_get_monotonic_time() + (gint64)GRACE_MS * 1000;
    while ((tend_rings(self) || is_any_starting(self)) && g_get_monotonic_time() < deadline_us)
        await_news(self);
    /* Ending one stream may begin that of a fork. */
    for (unsigned begun = UINT_MAX; begun != self->traces_begun;) {
        begun = self->traces_begun;
        for (unsigned i = 0; i < self->ring_count; i++) {
            stream *each = &self->streams[i];
            trace_ending seen = each->in_use ? each->ring->ending : TRACE_ENDED_NORMALLY;
            if (each->in_use)
                end_stream(each, seen == TRACE_ENDED_NORMALLY ? seen : TRACE_ENDED_WITH_COMMAND);
        }
    }
}

/* A mistyped script or option still starts Python, and the trace of that is worth no other. */
static void settle_doubtful_traces(recording *self) {
    recording_result *result = self->result;
    bool failed = (result->wait_status != 0 || self->first_python_failed) && !is_past_start(self);
    for (guint i = 0; i < self->doubtful->len; i++) {
        doubtful_trace *each = &g_array_index(self->doubtful, doubtful_trace, i);
        if (!failed) {
            (void)trace_file_keep(&each->file, &each->trace->failure);
            continue;
        }
        result->never_began |= each->never_began;
        result->kept_earlier |= each->file.replaces;
        trace_file_discard(&each->file);
        g_ptr_array_remove(result->traces, each->trace);
    }
}

static void count_missed(const recording *self) {
    recording_result *result = self->result;
    const recording_hub *hub = self->hub;
    result->missed_forks = hub->missed_forks;
    result->missed_pythons = hub->missed_pythons;
    result->missed_programs = MAX(hub->programs - (int)(self->pythons_begun - 1), 0);
    result->first_program = g_strndup(hub->first_program, sizeof hub->first_program);
    result->started_fork_server = hub->started_fork_server;
}

static bool record(recording *self, GError **error) {
    const recording_request *request = self->request;
    if (!trace_file_open(&self->first_file, request->path, error))
        return false;
    if (request->follow && self->first_file.staged->temporary == NULL)
        return fail_input(error, "--follow writes a file for each process, so -o cannot be '%s'",
                          request->path);
    if (!open_hub(self, error) || !start_program(self, error))
        return false;
    follow_program(self);
    if (self->traces_begun == 0)
        return fail_input(
            error,
            "nothing was recorded: '%s' did not start a CPython 3.12 to 3.15 with the "
            "GIL, is linked statically, or replaces LD_PRELOAD (set that before objbench)",
            request->argv[0]);
    settle_doubtful_traces(self);
    count_missed(self);
    return true;
}

bool recording_run(const recording_request *request, recording_result *result, GError **error) {
    *result = (recording_result){.traces = g_ptr_array_new_with_free_func(free_trace)};
    g_autoptr(GArray) doubtful = g_array_new(FALSE, FALSE, sizeof(doubtful_trace));
    recording self = {.request = request,
                      .doubtful = doubtful,
                      .number = (uint64_t)g_random_int() << 32 | g_random_int() | 1,
                      .result = result,
                      .shared_file = -1,
                      .ring_count = request->follow ? HUB_MAX_RINGS : 1};
    bool recorded = record(&self, error);
    if (self.hub != NULL)
        munmap(self.hub, hub_ring_offset(self.ring_count));
    if (self.shared_file >= 0)
        close(self.shared_file);
    trace_file_discard(&self.first_file);
    return recorded;
}
