/* Reading a process's PSS walks its page tables, at some 15 ms a GiB. So that is done as often as
 * the budget allows, and in between the last reading is moved by the kernel's page counters. */
#include "process_tree.h"

#include "errors.h"
#include "installation.h"
#include "keeper_protocol.h"
#include "model.h"
#include "seconds.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* Shares of the elapsed time that may go on reading counters, and on walking page tables. */
#define COUNTER_SHARE 0.009
#define WALK_SHARE 0.009
#define SHORTEST_INTERVAL_S 0.002

enum { MOST_POINTS = 256, SAMPLES_BETWEEN_SEARCHES = 32 };

/* From /proc/PID/status. Pages of files and of shared memory are `mapped`. */
typedef struct counters {
    pid_t parent;
    char state;
    guint name_hash;
    double size_bytes, anonymous_bytes, mapped_bytes, peak_bytes;
} counters;

typedef struct member {
    tree_process seen;
    counters now, before, at_walk;
    /* From the last walk: its PSS, how much of that is for shared pages, and the part of a mapped
     * page that it bears. */
    double walked_pss_bytes, shared_pss_bytes, mapped_share, huge_bytes;
    guint samples;
    bool was_walked;
} member;

struct process_tree {
    child *stub;
    int channel;
    keeper_news started, command_ended, all_ended;
    bool has_command_ended, is_empty;
    /* Of member. The first owns them. */
    GPtrArray *members, *living;
    /* The members that are alive and the processes that are none of ours, by number. */
    GHashTable *by_pid, *strangers;
    long newest_pid;
    bool has_put_off_walk;
    guint samples_since_search, searches_owed;

    double next_sample_s, sampling_cpu_s, walking_cpu_s, last_walk_cpu_s, busy_cpu_ns;
    double peak_bytes, last_bytes, last_sample_s, mean_from_s, byte_seconds;
    double highest_walk_bytes, peak_huge_bytes;
    GArray *timeline;
    double point_interval_ms, point_from_ms;
};

static ssize_t read_file(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file >= 0 ? read(file, text, size - 1) : -1;
    if (file >= 0)
        close(file);
    text[MAX(length, 0)] = '\0';
    return length;
}

static ssize_t read_proc(pid_t pid, const char *name, char *text, size_t size) {
    char path[64];
    g_snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return read_file(path, text, size);
}

static double field(const char *text, const char *label) {
    const char *line = strstr(text, label);
    return line != NULL ? (double)strtoll(line + strlen(label), NULL, 10) : 0;
}

static bool read_counters(pid_t pid, counters *into) {
    char text[8192];
    const char *state =
        read_proc(pid, "status", text, sizeof text) > 0 ? strstr(text, "\nState:\t") : NULL;
    if (state == NULL)
        return false;
    *into =
        (counters){.parent = (pid_t)field(text, "\nPPid:"),
                   .state = state[strlen("\nState:\t")],
                   .size_bytes = 1024 * field(text, "\nVmSize:"),
                   .anonymous_bytes = 1024 * field(text, "\nRssAnon:"),
                   .mapped_bytes = 1024 * (field(text, "\nRssFile:") + field(text, "\nRssShmem:")),
                   .peak_bytes = 1024 * field(text, "\nVmHWM:")};
    text[strcspn(text, "\n")] = '\0';
    into->name_hash = g_str_hash(text);
    return true;
}

static double resident_bytes(const counters *of) {
    return of->anonymous_bytes + of->mapped_bytes;
}

static double clock_s(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void identify(tree_process *seen) {
    char line[sizeof seen->command];
    ssize_t length = read_proc(seen->pid, "cmdline", line, sizeof line);
    for (ssize_t i = 0; i < length; i++)
        if (line[i] == '\0' || g_ascii_isspace(line[i]))
            line[i] = ' ';
    /* The folder of the executable would take all the room. */
    const char *folder_end = memrchr(line, '/', strcspn(line, " "));
    if (length > 0)
        g_strlcpy(seen->command, g_strchomp(line) + (folder_end ? folder_end + 1 - line : 0),
                  sizeof seen->command);
    Elf64_auxv_t vector[64];
    length = read_proc(seen->pid, "auxv", (char *)vector, sizeof vector);
    for (ssize_t i = 0; i < length / (ssize_t)sizeof *vector; i++)
        if (vector[i].a_type == AT_RANDOM)
            seen->image = vector[i].a_un.a_val;
}

/* Finding the processes */

static member *member_of(const process_tree *self, pid_t pid) {
    return g_hash_table_lookup(self->by_pid, GINT_TO_POINTER(pid));
}

typedef enum { OURS, STRANGER, VANISHED } kinship;

/* Takes in a process that descends from the keeper, after those of its ancestors that are new. */
static kinship adopt(process_tree *self, pid_t pid) {
    if (pid == self->started.keeper || member_of(self, pid) != NULL)
        return OURS;
    if (pid <= 1 || g_hash_table_contains(self->strangers, GINT_TO_POINTER(pid)))
        return STRANGER;
    counters first;
    if (!read_counters(pid, &first))
        return VANISHED;
    kinship found = adopt(self, first.parent);
    if (found != OURS)
        return found;
    member *born = g_new(member, 1);
    *born = (member){.seen = {.pid = pid, .parent = first.parent, .found_s = seconds_now()},
                     .now = first,
                     .at_walk = first};
    g_ptr_array_add(self->members, born);
    g_ptr_array_add(self->living, born);
    g_hash_table_insert(self->by_pid, GINT_TO_POINTER(pid), born);
    return OURS;
}

static void search(process_tree *self) {
    DIR *all = opendir("/proc");
    if (all == NULL)
        return;
    GHashTable *strangers = g_hash_table_new(NULL, NULL);
    for (const struct dirent *entry; (entry = readdir(all)) != NULL;) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && adopt(self, pid) == STRANGER)
            g_hash_table_add(strangers, GINT_TO_POINTER(pid));
    }
    closedir(all);
    g_hash_table_unref(self->strangers);
    self->strangers = strangers;
    self->samples_since_search = 0;
}

/* /proc/loadavg ends with the newest number given out. That is given before its process shows, so
 * each change is worth two searches. */
static void search_if_any_was_born(process_tree *self) {
    char text[128];
    read_file("/proc/loadavg", text, sizeof text);
    const char *last = strrchr(text, ' ');
    long newest = last != NULL ? strtol(last, NULL, 10) : 0;
    if (newest != self->newest_pid || newest == 0)
        self->searches_owed = 2;
    self->newest_pid = newest;
    if (self->searches_owed == 0 && ++self->samples_since_search < SAMPLES_BETWEEN_SEARCHES)
        return;
    self->searches_owed -= self->searches_owed > 0;
    search(self);
}

/* After an exit or exec, the pages that it shared fall to the others, most often to its parent. */
static void let_go_of_memory(const process_tree *self, member *each) {
    member *parent = member_of(self, each->before.parent);
    if (parent != NULL)
        parent->walked_pss_bytes += each->shared_pss_bytes;
    each->walked_pss_bytes = each->shared_pss_bytes = 0;
    each->at_walk = (counters){0};
}

static void refresh(process_tree *self) {
    search_if_any_was_born(self);
    for (guint i = self->living->len; i-- > 0;) {
        member *each = self->living->pdata[i];
        each->before = each->now;
        clockid_t clock;
        if (clock_getcpuclockid(each->seen.pid, &clock) == 0)
            each->seen.cpu_ns = fmax(each->seen.cpu_ns, 1e9 * clock_s(clock));
        bool is_there = read_counters(each->seen.pid, &each->now);
        /* The kernel's counters lag a little, so its high-water mark may too. */
        bool is_renewed = each->now.peak_bytes < 0.9 * each->before.peak_bytes;
        if (!is_there || is_renewed)
            let_go_of_memory(self, each);
        if (!is_there) {
            each->seen.has_ended = true;
            g_hash_table_remove(self->by_pid, GINT_TO_POINTER(each->seen.pid));
            g_ptr_array_remove_index(self->living, i);
        } else if (each->samples++ < 2 || each->now.name_hash != each->before.name_hash ||
                   is_renewed) {
            identify(&each->seen);
        }
    }
}

/* Their memory */

/* Between vfork and exec, a child reports its parent's pages as its own. That seldom lasts for two
 * samples, and then its counters are the parent's. */
static bool has_own_memory(const process_tree *self, const member *each) {
    const member *parent = member_of(self, each->now.parent);
    if (each->now.size_bytes == 0 || parent == NULL)
        return each->now.size_bytes > 0;
    return each->samples > 1 && (each->now.size_bytes != parent->now.size_bytes ||
                                 each->now.anonymous_bytes != parent->now.anonymous_bytes ||
                                 each->now.mapped_bytes != parent->now.mapped_bytes);
}

/* Returns false if it has just ended. One that we may not read is taken to share nothing. */
static bool walk(member *each) {
    char text[2048];
    bool is_read = read_proc(each->seen.pid, "smaps_rollup", text, sizeof text) > 0;
    if (!is_read && errno != EACCES && errno != EPERM)
        return false;
    if (is_read) {
        each->at_walk = each->now;
        each->at_walk.anonymous_bytes = 1024 * field(text, "\nAnonymous:");
        each->at_walk.mapped_bytes = 1024 * field(text, "\nRss:") - each->at_walk.anonymous_bytes;
        double borne = 1024 * (field(text, "\nPss_File:") + field(text, "\nPss_Shmem:"));
        each->mapped_share = fmin(borne / fmax(each->at_walk.mapped_bytes, 1), 1);
        each->shared_pss_bytes =
            1024 * fmax(field(text, "\nPss:") - field(text, "\nPrivate_Clean:") -
                            field(text, "\nPrivate_Dirty:"),
                        0);
        each->huge_bytes = 1024 * field(text, "\nAnonHugePages:");
        each->now = each->at_walk;
    } else {
        each->at_walk = each->now;
    }
    each->walked_pss_bytes = is_read ? 1024 * field(text, "\nPss:") : resident_bytes(&each->now);
    each->was_walked = true;
    identify(&each->seen);
    return true;
}

static void walk_all(process_tree *self) {
    double start_s = clock_s(CLOCK_THREAD_CPUTIME_ID);
    for (guint i = 0; i < self->living->len; i++) {
        member *each = self->living->pdata[i];
        if (has_own_memory(self, each) && !walk(each))
            each->now.size_bytes = each->shared_pss_bytes = 0;
    }
    /* The share of one that ended meanwhile may have been counted again in the others. */
    for (guint i = 0; i + 1 < self->living->len; i++) {
        member *each = self->living->pdata[i];
        counters after;
        if (!read_counters(each->seen.pid, &after) || after.size_bytes == 0)
            each->now.size_bytes = each->shared_pss_bytes = 0;
    }
    double total = 0, huge = 0;
    for (guint i = 0; i < self->living->len; i++) {
        const member *each = self->living->pdata[i];
        total += each->walked_pss_bytes;
        huge += fmin(each->huge_bytes, each->walked_pss_bytes);
    }
    if (total > self->highest_walk_bytes) {
        self->highest_walk_bytes = total;
        self->peak_huge_bytes = huge;
    }
    self->last_walk_cpu_s = clock_s(CLOCK_THREAD_CPUTIME_ID) - start_s;
    self->walking_cpu_s += self->last_walk_cpu_s;
}

/* New anonymous pages are its own. New mapped ones may be in every other process too. What a child
 * had when first seen is still in its parent's figure. */
static double pss_of(const process_tree *self, const member *each) {
    double mapped = each->now.mapped_bytes - each->at_walk.mapped_bytes;
    double pss = each->walked_pss_bytes + each->now.anonymous_bytes -
                 each->at_walk.anonymous_bytes + mapped * each->mapped_share / self->living->len;
    return fmin(fmax(pss, 0), resident_bytes(&each->now));
}

/* How far above the last sample it rose, if the kernel's high-water mark says that it did. */
static double unseen_rise(const member *each) {
    bool rose = each->was_walked && each->before.size_bytes > 0 &&
                each->now.peak_bytes > each->before.peak_bytes;
    double mapped = fmax(each->now.mapped_bytes - each->before.mapped_bytes, 0);
    return rose ? fmax(each->now.peak_bytes - resident_bytes(&each->before) - mapped, 0) : 0;
}

static void add_point(process_tree *self, results_point point) {
    GArray *timeline = self->timeline;
    results_point *points = (results_point *)timeline->data;
    if (timeline->len > 0 && point.time_ms < self->point_from_ms + self->point_interval_ms) {
        if (point.rss_bytes >= points[timeline->len - 1].rss_bytes)
            points[timeline->len - 1] = point;
        return;
    }
    if (timeline->len == MOST_POINTS) {
        for (size_t i = 0; i < MOST_POINTS / 2; i++)
            points[i] = points[2 * i + (points[2 * i + 1].rss_bytes >= points[2 * i].rss_bytes)];
        g_array_set_size(timeline, MOST_POINTS / 2);
        self->point_interval_ms = 2 * point.time_ms / MOST_POINTS;
    }
    g_array_append_val(timeline, point);
    self->point_from_ms = point.time_ms;
}

static void add_up(process_tree *self, double now_s) {
    double total = 0, rise = 0;
    for (guint i = 0; i < self->living->len; i++) {
        member *each = self->living->pdata[i];
        if (!has_own_memory(self, each))
            continue;
        tree_process *seen = &each->seen;
        rise = fmax(rise, unseen_rise(each));
        seen->peak_pss_bytes = fmax(seen->peak_pss_bytes, seen->pss_bytes + unseen_rise(each));
        total += seen->pss_bytes = pss_of(self, each);
        seen->peak_pss_bytes = fmax(seen->peak_pss_bytes, seen->pss_bytes);
        seen->read_s = now_s;
        seen->rss_bytes = resident_bytes(&each->now);
        /* Exec resets the mark, and rightly so in a child, which began with its parent's. */
        bool is_child = seen->parent != self->started.keeper;
        seen->peak_rss_bytes = fmax(is_child ? 0 : seen->peak_rss_bytes, each->now.peak_bytes);
    }
    if (total == 0)
        return;
    for (guint i = 0; i < self->living->len; i++) {
        member *each = self->living->pdata[i];
        if (has_own_memory(self, each))
            each->seen.others_pss_bytes = total - each->seen.pss_bytes;
    }
    self->peak_bytes = fmax(self->peak_bytes, fmax(total, self->last_bytes + rise));
    self->byte_seconds += (now_s - self->last_sample_s) * (self->last_bytes + total) / 2;
    self->last_bytes = total;
    self->last_sample_s = now_s;
    add_point(self, (results_point){1e3 * (now_s - self->started.time_s), total});
}

static void sample(process_tree *self, bool must_walk) {
    double start_s = clock_s(CLOCK_THREAD_CPUTIME_ID), walked_s = self->walking_cpu_s;
    refresh(self);
    double now_s = seconds_now();
    bool is_due = walked_s + self->last_walk_cpu_s <= WALK_SHARE * (now_s - self->started.time_s);
    /* A newborn takes its share from the others at once, but counts only from its next sample. */
    guint count = self->living->len;
    self->has_put_off_walk = is_due && !self->has_put_off_walk && count > 1 &&
                             ((const member *)self->living->pdata[count - 1])->samples == 1;
    if (must_walk || (is_due && !self->has_put_off_walk))
        walk_all(self);
    add_up(self, now_s);
    double cost_s = clock_s(CLOCK_THREAD_CPUTIME_ID) - start_s;
    self->sampling_cpu_s += cost_s;
    /* The first search meets every process of the machine, and is no guide to the next. */
    double counting_s = self->timeline->len > 1 ? cost_s - (self->walking_cpu_s - walked_s) : 0;
    self->next_sample_s = now_s + fmax(SHORTEST_INTERVAL_S, counting_s / COUNTER_SHARE);
}

void process_tree_sample(process_tree *self) {
    search(self);
    refresh(self);
    sample(self, true);
}

tree_memory process_tree_memory(const process_tree *self) {
    if (self->timeline->len == 0)
        return (tree_memory){NAN, NAN, NAN, NAN};
    double span_s = self->last_sample_s - self->mean_from_s;
    return (tree_memory){self->peak_bytes,
                         span_s > 0 ? self->byte_seconds / span_s : self->last_bytes,
                         self->last_bytes, self->peak_huge_bytes};
}

void process_tree_restart_mean(process_tree *self) {
    self->mean_from_s = self->last_sample_s;
    self->byte_seconds = 0;
}

/* The tree's life */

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
    *self = (process_tree){.channel = ends[0],
                           .members = g_ptr_array_new_with_free_func(g_free),
                           .living = g_ptr_array_new(),
                           .by_pid = g_hash_table_new(NULL, NULL),
                           .strangers = g_hash_table_new(NULL, NULL),
                           .command_ended.status = SIGKILL,
                           .timeline = g_array_new(false, false, sizeof(results_point))};
    /* Whatever runs already is a stranger, and is best met before the clock starts. */
    self->started.keeper = -1;
    search(self);
    self->stub = start_keeper(request, ends[1], error);
    close(ends[1]);
    while (self->started.keeper < 0 && !self->is_empty)
        hear_news(self);
    self->last_sample_s = self->mean_from_s = self->started.time_s;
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
    int ready = ppoll(&(struct pollfd){.fd = self->channel, .events = POLLIN}, 1, &wait, NULL);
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
        if (seconds_now() >= self->next_sample_s && !self->is_empty)
            sample(self, false);
    } while (wait_for_news(self, fmin(self->next_sample_s, end_s) - seconds_now()) &&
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
    for (guint i = 0; i < self->members->len; i++)
        sum += ((const member *)self->members->pdata[i])->seen.cpu_ns;
    return sum;
}

bool process_tree_is_busy(process_tree *self) {
    /* Less is a sleeper that looks at its watch. */
    const double least_ns = 2e6;
    refresh(self);
    double before_ns = self->busy_cpu_ns;
    self->busy_cpu_ns = seen_cpu_ns(self);
    bool is_busy = self->busy_cpu_ns > before_ns + least_ns;
    for (guint i = 0; i < self->living->len; i++)
        is_busy |= strchr("RD", ((const member *)self->living->pdata[i])->now.state) != NULL;
    return is_busy;
}

const tree_process *process_tree_survivor(process_tree *self) {
    refresh(self);
    for (guint i = 0; i < self->living->len; i++) {
        const member *each = self->living->pdata[i];
        if (each->now.state != 'Z')
            return &each->seen;
    }
    return NULL;
}

GArray *process_tree_list(const process_tree *self) {
    GArray *list = g_array_sized_new(false, false, sizeof(tree_process), self->members->len);
    for (guint i = 0; i < self->members->len; i++)
        g_array_append_val(list, ((const member *)self->members->pdata[i])->seen);
    return list;
}

void process_tree_signal(process_tree *self, int signal_number) {
    refresh(self);
    guint done = 0;
    while (done < self->living->len) {
        for (; done < self->living->len; done++)
            kill(((const member *)self->living->pdata[done])->seen.pid, signal_number);
        if (signal_number == SIGSTOP)
            search_if_any_was_born(self);
    }
}

static double ns_of(struct timeval time) {
    return 1e9 * (double)time.tv_sec + 1e3 * (double)time.tv_usec;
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
    const struct rusage *usage = &self->all_ended.usage;
    double end_s = self->has_command_ended ? self->command_ended.time_s : seconds_now();
    /* The kernel drops the time of children whose parent ignores SIGCHLD; the samples have it. */
    if (ending != NULL)
        *ending = (tree_ending){
            .wait_status = self->command_ended.status,
            .wall_ns = round(1e9 * (end_s - self->started.time_s)),
            .cpu_ns = fmax(ns_of(usage->ru_utime) + ns_of(usage->ru_stime), seen_cpu_ns(self)),
            .system_ns = ns_of(usage->ru_stime),
            .minor_faults = (double)usage->ru_minflt,
            .sampling_cpu_ns = 1e9 * self->sampling_cpu_s,
            .processes = process_tree_list(self),
            .timeline = g_array_ref(self->timeline)};
    g_ptr_array_unref(self->living);
    g_ptr_array_unref(self->members);
    g_hash_table_unref(self->by_pid);
    g_hash_table_unref(self->strangers);
    g_array_unref(self->timeline);
    g_free(self);
}
