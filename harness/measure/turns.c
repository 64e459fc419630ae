#include "turns.h"

#include "errors.h"
#include "metric.h"
#include "resources.h"
#include "runner_process.h"
#include "schedule.h"
#include "seconds.h"
#include "slices.h"
#include "stats.h"
#include "stilled_clock.h"
#include "support/kernel_file.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

G_STATIC_ASSERT((int)TURN_CHANNEL_FD == (int)CHILD_CHANNEL_FD);

enum { USUAL_TURNS = 8, LEAST_TURNS = 2, LEAST_WARM_PASSES = 2 };
/* A pass that takes longer than this is cut into slices. A shorter one may work in the last-level
 * cache, which slices would take from it, so it stays whole and is warmed in every turn. */
#define LONGEST_TURN_NS 45e6
/* Short slices pair better, but each must refill the caches, which takes longer on a large heap. */
#define SLICE_S_PER_BYTE 2e-10
/* A cold pass mostly works on memory that is new to it, so it has less to refill. */
#define COLD_SLICE_S_PER_BYTE 2.5e-11
#define SHORTEST_SLICE_S 0.001
#define LONGEST_SLICE_S 0.01
/* What an arm's timed passes may add up to, unless the least number of them takes longer. */
#define WORK_NS 24e6
#define POLL_S 0.1

typedef struct waiting_runner {
    turn_arm *entry;
    const turns_round *round;
    /* NULL between processes. */
    child *process;
    int channel;
    stilled_clock clock;
    /* How many of the arm's jobs it has begun. */
    guint begun;
    /* How long it has worked on this job. */
    double worked_s;
    bool stopped;
    turn_reply reply;
    /* Of one pass of each of the arm's jobs. */
    double *cpu_ns, *wall_ns;
} waiting_runner;

static const job *const *jobs_of(const waiting_runner *self) {
    return (const job *const *)self->entry->jobs->pdata;
}

static void release(waiting_runner *self) {
    stilled_clock_close(&self->clock);
    if (self->channel >= 0)
        close(self->channel);
}

/* Starts a process for the jobs that are left. If it cannot, the next one fails. */
static void start(waiting_runner *self) {
    GPtrArray *samples = self->entry->samples;
    pass_options options = *self->round->options;
    options.in_turns = true;
    options.min_time_ms /= MOST_TURNS;
    g_autoptr(GError) error = NULL;
    int ends[2] = {-1, -1};
    const arm *which = self->entry->arm;
    g_auto(GStrv) environment = runner_environment(PASS_TIME, which, &options);
    if (stilled_clock_open(&self->clock, which->install->libexec, &environment, &error) &&
        (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ||
         fail_run(&error, "cannot start a runner: %s", g_strerror(errno)))) {
        g_auto(GStrv) argv =
            runner_command(PASS_TIME, self->entry->arm, jobs_of(self) + samples->len,
                           self->entry->jobs->len - samples->len, &options);
        child_streams streams = {-1, CHILD_KEPT, CHILD_KEPT, ends[1]};
        self->process =
            child_start(&(child_request){.argv = (const char *const *)argv,
                                         .environment = (const char *const *)environment,
                                         .streams = &streams},
                        &error);
        close(ends[1]);
    }
    self->channel = ends[0];
    self->stopped = false;
    if (self->process == NULL) {
        pass_samples_add(samples, jobs_of(self)[samples->len])->error = g_strdup(error->message);
        release(self);
    }
}

static double timeout_of(const waiting_runner *self) {
    return runner_timeout_s(jobs_of(self)[self->begun - 1], self->round->options);
}

static bool is_overdue(const waiting_runner *self) {
    return timeout_of(self) > 0 && self->worked_s > timeout_of(self);
}

/* Waits for its process to end, unless it hangs, and reads what it printed. */
static void finish(waiting_runner *self) {
    while (!is_overdue(self) && !interrupted() && !child_wait(self->process, POLL_S))
        self->worked_s += POLL_S;
    g_auto(child_result) result = {0};
    child_finish(g_steal_pointer(&self->process), &result);
    if (is_overdue(self))
        child_result_hung(&result, timeout_of(self));
    release(self);
    turn_arm *entry = self->entry;
    runner_collect(&result, jobs_of(self), self->begun, entry->samples);
    while (entry->samples->len < self->begun)
        pass_samples_add(entry->samples, jobs_of(self)[entry->samples->len])->error =
            g_strdup("the runner ended before it began");
}

/* Lets it work until it replies, or with `seconds` above 0 for at most that long. Returns false
 * if it has more to do. A process that ends or hangs is finished. */
static bool let_work(waiting_runner *self, turn_order order, double seconds) {
    double now_s = seconds_now(), end_s = seconds > 0 ? now_s + seconds : INFINITY;
    stilled_clock_resume(&self->clock);
    if (self->stopped)
        child_signal(self->process, SIGCONT);
    else
        send(self->channel, &order, sizeof order, MSG_NOSIGNAL);

    struct pollfd channel = {.fd = self->channel, .events = POLLIN};
    while (channel.revents == 0 && now_s < end_s && !is_overdue(self) && !interrupted()) {
        struct timespec wait = timespec_of(fmin(end_s - now_s, POLL_S));
        ppoll(&channel, 1, &wait, NULL);
        /* Only time spent waiting counts, so that being suspended is not taken for a hang. */
        self->worked_s += fmin(seconds_now() - now_s, POLL_S);
        now_s = seconds_now();
    }
    self->stopped = channel.revents == 0 && !is_overdue(self) && !interrupted();
    if (self->stopped)
        child_stop(self->process);
    else if (channel.revents == 0 ||
             read(self->channel, &self->reply, sizeof self->reply) != sizeof self->reply)
        finish(self);
    stilled_clock_stop(&self->clock);
    return !self->stopped;
}

/* Gives each runner that is left an order, in shuffled order, and drops those that fail. */
static void go_round(GPtrArray *runners, const turn_order *orders) {
    g_autofree guint *order = g_new(guint, runners->len);
    schedule_shuffle(order, runners->len);
    for (guint i = 0; i < runners->len; i++) {
        waiting_runner *next = runners->pdata[order[i]];
        if (next->process != NULL)
            let_work(next, orders != NULL ? orders[order[i]] : (turn_order){0}, 0);
    }
}

static bool advance(void *runners, guint index, double seconds) {
    waiting_runner *self = ((GPtrArray *)runners)->pdata[index];
    return self->process == NULL || let_work(self, (turn_order){0}, seconds);
}

static void drop_failed(GPtrArray *runners) {
    for (guint i = runners->len; i-- > 0;)
        if (((waiting_runner *)runners->pdata[i])->process == NULL)
            g_ptr_array_remove_index(runners, i);
}

/* A machine's speed wavers within a millisecond, so many short turns pair better than a few long
 * ones. Short passes take as many as fill the least time, and long ones as many as we afford.
 * The number is even, for turn_warm_passes. */
static guint turns_for(double pass_ns, const pass_options *options) {
    double filling = options->min_time_ms * 1e6 / pass_ns;
    double turns = fmin(fmax(filling, USUAL_TURNS), WORK_NS / pass_ns);
    return (guint)CLAMP(2 * round(turns / 2), LEAST_TURNS, MOST_TURNS);
}

static double status_bytes(const waiting_runner *self, const char *field) {
    g_autofree char *folder = g_strdup_printf("/proc/%d", child_pid(self->process));
    return 1024 * kernel_file_number(folder, "status", field);
}

/* What their next passes will ask of the kernel. Alone, an arm that returns memory would get the
 * same pages back; here the others have taken them meanwhile. */
static double bytes_to_come(const GPtrArray *runners, double first_pass_bytes) {
    double bytes = 0;
    for (guint i = 0; i < runners->len; i++) {
        const waiting_runner *self = runners->pdata[i];
        if (self->process != NULL)
            bytes += fmax(0, fmax(status_bytes(self, "VmHWM:"), first_pass_bytes) -
                                 status_bytes(self, "VmRSS:"));
    }
    return bytes;
}

/* Returns how many turns they took. */
static guint take_turns(GPtrArray *runners, const workload_info *workload,
                        const turns_round *round) {
    g_autofree double *expected_ns = g_new(double, runners->len);
    for (guint i = 0; i < runners->len; i++) {
        const waiting_runner *self = runners->pdata[i];
        bool known = self->begun == 1 && self->entry->expected_ns > 0;
        expected_ns[i] = known                ? self->entry->expected_ns
                         : workload->threaded ? self->reply.wall_ns[0]
                                              : self->reply.cpu_ns[0];
    }
    double typical_ns = stats_median(expected_ns, runners->len);
    /* Threads need the cores together, so they can only alternate whole passes. */
    bool sliced = !workload->threaded && (workload->cold || typical_ns > LONGEST_TURN_NS);
    guint turns = sliced || workload->cold ? 1 : turns_for(typical_ns, round->options);

    g_autofree turn_order *plans = g_new(turn_order, runners->len);
    for (guint i = 0; i < runners->len; i++) {
        uint64_t passes = ((const waiting_runner *)runners->pdata[i])->reply.passes;
        uint64_t warm_passes = typical_ns < 1e6 ? MAX(passes, LEAST_WARM_PASSES) : 1;
        plans[i] = (turn_order){.turns = turns,
                                .warm_passes = sliced || workload->threaded ? 0 : warm_passes,
                                .passes = passes};
    }
    go_round(runners, plans);
    double slice_s =
        CLAMP(round->footprint_bytes * (workload->cold ? COLD_SLICE_S_PER_BYTE : SLICE_S_PER_BYTE),
              SHORTEST_SLICE_S, LONGEST_SLICE_S);
    if (sliced || workload->cold)
        resources_warm_free_memory(
            bytes_to_come(runners, workload->cold ? round->footprint_bytes : 0));
    if (sliced)
        slices_run(&(sliced_work){runners, runners->len, expected_ns, slice_s, advance}, NULL);
    for (guint turn = 0; !sliced && turn < turns; turn++)
        go_round(runners, NULL);
    return turns;
}

static void keep_times(const GPtrArray *runners, guint turns) {
    guint count = runners->len;
    g_autofree double *cpu_ns = g_new(double, count *turns), *wall_ns = g_new(double, count *turns);
    for (guint i = 0; i < count; i++) {
        const turn_reply *reply = &((const waiting_runner *)runners->pdata[i])->reply;
        memcpy(cpu_ns + i * turns, reply->cpu_ns, turns * sizeof *cpu_ns);
        memcpy(wall_ns + i * turns, reply->wall_ns, turns * sizeof *wall_ns);
    }
    g_autofree double *cpu_levels = g_new(double, count), *wall_levels = g_new(double, count);
    stats_row_levels(cpu_ns, count, turns, cpu_levels);
    stats_row_levels(wall_ns, count, turns, wall_levels);
    for (guint i = 0; i < count; i++) {
        waiting_runner *self = runners->pdata[i];
        self->cpu_ns[self->begun - 1] = cpu_levels[i];
        self->wall_ns[self->begun - 1] = wall_levels[i];
    }
}

/* ru_maxrss would be at least our own size, which a child inherits. */
static void note_peak(const waiting_runner *self) {
    self->entry->peak_rss_bytes = fmax(self->entry->peak_rss_bytes, status_bytes(self, "VmHWM:"));
}

static void time_job(const turns_round *round, waiting_runner *everyone, const job *work) {
    g_autoptr(GPtrArray) runners = g_ptr_array_new();
    for (guint i = 0; i < round->count; i++) {
        waiting_runner *self = &everyone[i];
        if (self->begun == self->entry->jobs->len || jobs_of(self)[self->begun] != work)
            continue;
        if (self->process == NULL)
            start(self);
        self->begun++;
        self->worked_s = 0;
        g_ptr_array_add(runners, self);
    }
    go_round(runners, NULL);
    drop_failed(runners);
    if (runners->len == 0)
        return;
    guint turns = take_turns(runners, work->workload, round);
    drop_failed(runners);
    if (interrupted() || runners->len == 0)
        return;
    keep_times(runners, turns);
    for (guint i = 0; round->footprint_bytes == 0 && i < runners->len; i++)
        note_peak(runners->pdata[i]);
    go_round(runners, NULL);
    /* A process that is on its way out would disturb the next job. */
    for (guint i = 0; i < runners->len; i++) {
        waiting_runner *self = runners->pdata[i];
        if (self->process != NULL && self->begun == self->entry->jobs->len)
            finish(self);
    }
}

static void add_times(const waiting_runner *self) {
    const GPtrArray *samples = self->entry->samples;
    for (guint i = 0; i < samples->len; i++) {
        pass_sample *sample = samples->pdata[i];
        if (sample->error != NULL)
            continue;
        double pass_ns = sample->job->workload->threaded ? self->wall_ns[i] : self->cpu_ns[i];
        pass_sample_set(sample, METRIC_TIME, pass_ns / (double)sample->operations);
        pass_sample_set(sample, METRIC_WALL_TIME, self->wall_ns[i] / (double)sample->operations);
    }
}

bool turns_run(const turns_round *round, GError **error) {
    g_autofree waiting_runner *runners = g_new(waiting_runner, round->count);
    for (guint i = 0; i < round->count; i++) {
        turn_arm *entry = &round->arms[i];
        entry->samples = pass_samples_new();
        runners[i] = (waiting_runner){.entry = entry,
                                      .round = round,
                                      .cpu_ns = g_new0(double, entry->jobs->len),
                                      .wall_ns = g_new0(double, entry->jobs->len)};
    }
    /* The runners inherit this thread's CPU. */
    if (!round->jobs[0]->workload->threaded)
        resources_pin(0, round->lane);
    for (guint i = 0; i < round->job_count && !interrupted(); i++)
        time_job(round, runners, round->jobs[i]);
    resources_unpin(0);
    for (guint i = 0; i < round->count; i++) {
        if (runners[i].process != NULL)
            finish(&runners[i]);
        add_times(&runners[i]);
        g_free(runners[i].cpu_ns);
        g_free(runners[i].wall_ns);
    }
    return !interrupted() || fail_run(error, "interrupted");
}
