#include "live_survey.h"

#include <math.h>

#define MUCH_BYTES (16 << 20)
#define MUCH_SHARE 0.2
/* jemalloc gives free pages back over ten seconds. */
#define TIMER_NS 3e9

static mapped_memory *find_mapped(live_survey *self, const char *file_name) {
    for (guint i = 0; i < self->mapped->len; i++)
        if (g_str_equal(g_array_index(self->mapped, mapped_memory, i).file_name, file_name))
            return &g_array_index(self->mapped, mapped_memory, i);
    g_array_set_size(self->mapped, self->mapped->len + 1);
    mapped_memory *added = &g_array_index(self->mapped, mapped_memory, self->mapped->len - 1);
    g_strlcpy(added->file_name, file_name, sizeof added->file_name);
    return added;
}

/* Forked processes share pages, and processes that follow each other share no peak. */
static void add_mappers(live_survey *self, const witnessed_process *process, double all_rss_bytes) {
    double scale = fmin(1, self->peak_bytes / all_rss_bytes);
    for (int i = 0; i < WITNESS_MAPPERS; i++) {
        const witness_mapper *mapper = &process->ledger.mappers[i];
        if (*mapper->name == '\0')
            continue;
        mapped_memory *sum = find_mapped(self, mapper->name);
        sum->bytes = fmax(sum->bytes + scale * mapper->most_bytes,
                          fmin(mapper->most_bytes, self->peak_bytes));
        sum->is_unread |= !process->told->has_ended;
    }
}

/* Such as static arrays, a runtime that calls the kernel itself, or a process without a witness. */
static double unexplained_bytes(const live_survey *self, const witnessed_process *process) {
    const testimony *told = process->told;
    if (told == NULL)
        return process->seen.peak_pss_bytes;
    /* Any program has some files mapped, for its code. */
    double files = (double)told->end.file_bytes;
    files = files >= fmax(4 * MUCH_BYTES, self->peak_bytes / 2) ? files : 0;
    return files +
           (told->malloc_is_glibc && process->ledger.is_kept
                ? fmax((double)told->end.anonymous_bytes - process->ledger.explained_bytes, 0)
                : 0);
}

static void add_unexplained(live_survey *self, const witnessed_process *process) {
    double bytes = fmin(unexplained_bytes(self, process), self->peak_bytes);
    g_autofree char *name = witnessed_process_name(process);
    if (bytes >= MUCH_BYTES) {
        mapped_memory *most = find_mapped(self, name);
        most->bytes = fmax(most->bytes, bytes);
    }
}

void live_survey_take(live_survey *self, const live_outcome *first, bool is_server) {
    const witnessed_run *seen = &first->seen;
    *self = (live_survey){.program = *seen->main->told,
                          .peak_bytes = live_outcome_peak_bytes(first, is_server),
                          .mapped = g_array_new(false, true, sizeof(mapped_memory))};
    double all_rss_bytes = 0, forked_share = 0, running_ns = 0;
    for (guint i = 0; i < seen->processes->len; i++)
        all_rss_bytes += witnessed_process_at(seen, i)->seen.peak_rss_bytes;
    for (guint i = 0; i < seen->processes->len; i++) {
        const witnessed_process *each = witnessed_process_at(seen, i);
        add_unexplained(self, each);
        if (each->told == NULL)
            continue;
        bool is_python = each->told->runtime == RUNTIME_CPYTHON;
        self->started_pythons += is_python && !each->told->is_forked;
        self->working_pythons += is_python && each->share >= WITNESSED_LEAST_SHARE;
        self->subject.has_threads |= each->ledger.has_threads;
        self->finalisers_write |= each->ledger.finalisers_wrote;
        self->garbage_objects +=
            each->ledger.gc_running.freed_objects + each->ledger.gc_at_exit.freed_objects;
        running_ns += each->ledger.gc_running.cpu_ns;
        forked_share += each->told->is_forked ? each->share : 0;
        add_mappers(self, each, all_rss_bytes);
    }
    self->subject.has_pymalloc = deployment_has_pymalloc(&self->program);
    self->subject.forks_workers = forked_share >= WITNESSED_LEAST_SHARE;
    self->subject.outlasts_timers = first->run.wall_ns >= TIMER_NS;
    double gc_ns = witnessed_run_collector(seen, is_server).cpu_ns;
    self->gc_running_share = (is_server || isnan(gc_ns) ? gc_ns : running_ns) / seen->cpu_ns;
    self->gc_exit_share = gc_ns / seen->cpu_ns - self->gc_running_share;
}

void live_survey_clear(live_survey *self) {
    g_clear_pointer(&self->mapped, g_array_unref);
}

bool live_survey_is_much(const live_survey *self, double bytes) {
    return bytes >= fmax(MUCH_BYTES, MUCH_SHARE * self->peak_bytes);
}
