#include "process_tree.h"

#include "errors.h"
#include "installation.h"
#include "keeper_protocol.h"
#include "seconds.h"
#include "tree_sampler.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* How much of the CPU time may be in doubt before we give none. */
#define UNSEEN_CPU_SHARE 0.02

struct process_tree {
    child *stub;
    int channel;
    keeper_news started, command_ended, all_ended;
    bool has_command_ended, is_empty;
    tree_members members;
    tree_sampler sampler;
    double busy_cpu_ns;
};

void process_tree_sample(process_tree *self) {
    tree_members_search(&self->members);
    tree_members_refresh(&self->members);
    tree_sampler_take(&self->sampler, true);
}

tree_memory process_tree_memory(const process_tree *self) {
    return tree_sampler_memory(&self->sampler);
}

void process_tree_restart_mean(process_tree *self) {
    self->sampler.mean_from_s = self->sampler.last_sample_s;
    self->sampler.byte_seconds = 0;
}

static void hear_news(process_tree *self) {
    keeper_news news;
    ssize_t length = recv(self->channel, &news, sizeof news, 0);
    if (length != (ssize_t)sizeof news) {
        self->is_empty = length >= 0 || errno != EINTR;
    } else if (news.what == KEEPER_STARTED) {
        self->started = news;
    } else if (news.what == KEEPER_COMMAND_ENDED) {
        self->command_ended = news;
        self->has_command_ended = true;
    } else {
        self->all_ended = news;
        self->is_empty = true;
    }
}

static child *start_keeper(const child_request *request, int channel, GError **error) {
    g_autofree char *keeper =
        g_build_filename(installation_own_prefix(), OBJBENCH_LIBEXEC, KEEPER_PROGRAM, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, keeper);
    g_strv_builder_addv(builder, (const char **)request->argv);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_auto(GStrv) environment =
        request->environment != NULL ? g_strdupv((char **)request->environment) : g_get_environ();
    for (char **entry = environment; *entry != NULL; entry++) {
        g_autofree char *plain = *entry;
        *entry = g_strconcat(KEEPER_VARIABLE_PREFIX, plain, NULL);
    }
    child_streams streams = *request->streams;
    streams.channel = channel;
    return child_start(&(child_request){.argv = (const char *const *)argv,
                                        .environment = (const char *const *)environment,
                                        .directory = request->directory,
                                        .streams = &streams},
                       error);
}

process_tree *process_tree_start(const child_request *request, GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        (void)fail_run(error, "cannot start '%s': %s", request->argv[0], g_strerror(errno));
        return NULL;
    }
    process_tree *self = g_new(process_tree, 1);
    *self =
        (process_tree){.channel = ends[0], .started.keeper = -1, .command_ended.status = SIGKILL};
    tree_members_init(&self->members);
    self->stub = start_keeper(request, ends[1], error);
    close(ends[1]);
    while (self->started.keeper < 0 && !self->is_empty)
        hear_news(self);
    self->members.keeper = self->started.keeper;
    tree_sampler_init(&self->sampler, &self->members, self->started.time_s);
    if (self->started.keeper > 0 && self->started.status == 0)
        return self;
    if (self->started.keeper > 0)
        (void)fail_input(error, "cannot start '%s': %s", request->argv[0],
                         g_strerror(self->started.status));
    else if (self->stub != NULL)
        (void)fail_run(error, "cannot start '%s': " KEEPER_PROGRAM " failed", request->argv[0]);
    process_tree_finish(self, NULL);
    return NULL;
}

/* Returns true if the time passed with no news and no signal. */
static bool wait_for_news(process_tree *self, double seconds) {
    if (self->is_empty)
        return false;
    struct timespec wait = timespec_of(seconds);
    double start_s = seconds_now();
    int ready = ppoll(&(struct pollfd){.fd = self->channel, .events = POLLIN}, 1, &wait, NULL);
    self->members.unwatched_s += seconds_now() - start_s;
    if (ready > 0)
        hear_news(self);
    return ready == 0;
}

void process_tree_wait(process_tree *self, double seconds) {
    (void)wait_for_news(self, seconds);
}

void process_tree_watch(process_tree *self, double seconds) {
    double end_s = seconds_now() + seconds;
    do {
        if (seconds_now() >= self->sampler.next_sample_s && !self->is_empty)
            tree_sampler_take(&self->sampler, false);
    } while (wait_for_news(self, fmin(self->sampler.next_sample_s, end_s) - seconds_now()) &&
             seconds_now() < end_s);
}

bool process_tree_command_ended(const process_tree *self, int *wait_status) {
    if (wait_status != NULL)
        *wait_status = self->command_ended.status;
    return self->has_command_ended || self->is_empty;
}

bool process_tree_is_empty(const process_tree *self) {
    return self->is_empty;
}

static double seen_cpu_ns(const process_tree *self) {
    double sum = 0;
    for (guint i = 0; i < self->members.all->len; i++)
        sum += ((const member *)self->members.all->pdata[i])->seen.cpu_ns;
    return sum;
}

bool process_tree_is_busy(process_tree *self) {
    /* Less is a sleeper that looks at its watch. */
    const double least_ns = 2e6;
    tree_members_refresh(&self->members);
    double before_ns = self->busy_cpu_ns;
    self->busy_cpu_ns = seen_cpu_ns(self);
    bool is_busy = self->busy_cpu_ns > before_ns + least_ns;
    for (guint i = 0; i < self->members.living->len; i++)
        is_busy |=
            strchr("RD", ((const member *)self->members.living->pdata[i])->now.state) != NULL;
    return is_busy;
}

const tree_process *process_tree_survivor(process_tree *self) {
    tree_members_refresh(&self->members);
    for (guint i = 0; i < self->members.living->len; i++) {
        member *each = self->members.living->pdata[i];
        if (each->now.state != 'Z')
            return member_shown(each);
    }
    return NULL;
}

GArray *process_tree_list(const process_tree *self) {
    GArray *list = g_array_sized_new(false, false, sizeof(tree_process), self->members.all->len);
    for (guint i = 0; i < self->members.all->len; i++)
        g_array_append_vals(list, member_shown(self->members.all->pdata[i]), 1);
    return list;
}

void process_tree_signal(process_tree *self, int signal_number) {
    tree_members_refresh(&self->members);
    guint done = 0;
    while (done < self->members.living->len) {
        for (; done < self->members.living->len; done++)
            kill(((const member *)self->members.living->pdata[done])->seen.pid, signal_number);
        if (signal_number == SIGSTOP)
            tree_members_search_if_any_was_born(&self->members);
    }
}

static double ns_of(struct timeval time) {
    return 1e9 * (double)time.tv_sec + 1e3 * (double)time.tv_usec;
}

static double most_mapped_data_bytes(const process_tree *self) {
    double most = 0;
    for (guint i = 0; i < self->members.all->len; i++)
        most =
            fmax(most, ((const member *)self->members.all->pdata[i])->seen.most_mapped_data_bytes);
    return most;
}

static tree_ending ending_of(process_tree *self) {
    tree_members_refresh(&self->members);
    const struct rusage *usage = &self->all_ended.usage;
    double end_s = self->has_command_ended ? self->command_ended.time_s : seconds_now();
    double cpu_ns = ns_of(usage->ru_utime) + ns_of(usage->ru_stime) + self->members.dropped_cpu_ns;
    /* A parent can also disown its children in a way that /proc does not show. */
    double doubt_ns = fmax(self->members.unseen_cpu_ns, seen_cpu_ns(self) - cpu_ns);
    bool is_whole = doubt_ns <= UNSEEN_CPU_SHARE * cpu_ns;
    bool is_usage_whole = is_whole && self->members.dropped_cpu_ns <= UNSEEN_CPU_SHARE * cpu_ns;
    return (tree_ending){
        .wait_status = self->command_ended.status,
        .wall_ns = round(1e9 * (end_s - self->started.time_s)),
        .cpu_ns = is_whole ? cpu_ns : NAN,
        .cpu_missing = is_whole ? NULL
                                : "CPU time is left out: a process of the program ignores SIGCHLD, "
                                  "so the kernel drops the time of its children. Have it wait for "
                                  "them instead.",
        .system_ns = is_usage_whole ? ns_of(usage->ru_stime) : NAN,
        .minor_faults = is_usage_whole ? (double)usage->ru_minflt : NAN,
        .sleeps = (double)usage->ru_nvcsw,
        .sure_peak_bytes = 1024 * (double)usage->ru_maxrss - most_mapped_data_bytes(self),
        .had_stopped_process = self->members.has_seen_one_stopped,
        .sampling_cpu_ns = 1e9 * self->sampler.cpu_s,
        .processes = process_tree_list(self),
        .timeline = g_array_ref(self->sampler.timeline)};
}

void process_tree_finish(process_tree *self, tree_ending *ending) {
    shutdown(self->channel, SHUT_WR);
    while (!self->is_empty)
        hear_news(self);
    close(self->channel);
    if (self->stub != NULL) {
        /* It reaps the keeper, which would otherwise fall to an init that may never do so. */
        (void)child_wait(self->stub, 1);
        child_finish(self->stub, NULL);
    }
    if (ending != NULL)
        *ending = ending_of(self);
    tree_members_clear(&self->members);
    g_array_unref(self->sampler.timeline);
    g_free(self);
}
