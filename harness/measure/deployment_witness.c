#include "deployment_witness.h"

#include "environment.h"
#include "errors.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* What one process number has said so far. */
typedef struct speaker {
    guint index;
    /* The latest word of its latest image, and the time spent in the image that `told` is of. */
    const testimony *latest;
    double longest_ns;
    bool was_seen_in_known_image;
} speaker;

static witnessed_process *process_of(const witnessed_run *self, const speaker *who) {
    return &g_array_index(self->processes, witnessed_process, who->index);
}

static speaker *add_process(witnessed_run *self, GHashTable *speakers, tree_process seen) {
    speaker *who = g_new0(speaker, 1);
    who->index = self->processes->len;
    g_array_append_val(self->processes, ((witnessed_process){.seen = seen, .cpu_ns = seen.cpu_ns}));
    g_hash_table_insert(speakers, GINT_TO_POINTER(seen.pid), who);
    return who;
}

static void close_image(const witnessed_run *self, speaker *who, const testimony *told,
                        double spent_ns) {
    if (spent_ns >= who->longest_ns) {
        who->longest_ns = spent_ns;
        process_of(self, who)->told = told;
    }
}

static void hear(witnessed_run *self, GHashTable *speakers, const testimony *told) {
    speaker *who = g_hash_table_lookup(speakers, GINT_TO_POINTER(told->pid));
    if (who == NULL)
        who = add_process(self, speakers, (tree_process){.pid = told->pid, .parent = told->parent});
    if (who->latest != NULL && who->latest->image != told->image)
        close_image(self, who, who->latest, told->earlier_cpu_ns - who->latest->earlier_cpu_ns);
    who->latest = told;
    witnessed_process *process = process_of(self, who);
    who->was_seen_in_known_image |= process->seen.image == told->image;
    process->cpu_ns = fmax(process->cpu_ns, fmax(told->cpu_ns, told->ledger.last_cpu_ns));
    if (!told->ledger.is_kept)
        return;
    witness_ledger earlier = process->ledger;
    process->ledger = told->ledger;
    collector_tally_add(&process->ledger.gc_running, &earlier.gc_running);
}

/* A process that fell silent, and was last seen in another image, executed without the witness. */
static void close_last_image(const witnessed_run *self, speaker *who) {
    const witnessed_process *process = process_of(self, who);
    if (who->latest == NULL)
        return;
    bool stayed =
        who->latest->has_ended || who->was_seen_in_known_image || process->seen.image == 0;
    double until_ns = stayed ? process->cpu_ns : who->latest->cpu_ns;
    close_image(self, who, who->latest,
                stayed && process->told == NULL ? INFINITY
                                                : until_ns - who->latest->earlier_cpu_ns);
    if (!stayed)
        close_image(self, who, NULL, process->cpu_ns - until_ns);
}

/* An ancestor that left early, as when a program forks into the background, stands for nothing. */
static const witnessed_process *first_of_its_kind(const witnessed_run *self, GHashTable *speakers,
                                                  const witnessed_process *process) {
    const witnessed_process *first = process;
    double halfway_s =
        process->seen.read_s > 0 ? (process->seen.found_s + process->seen.read_s) / 2 : 0;
    for (guint steps = 0; steps < self->processes->len; steps++) {
        const speaker *who = g_hash_table_lookup(speakers, GINT_TO_POINTER(process->told->parent));
        const witnessed_process *parent = who != NULL ? process_of(self, who) : NULL;
        if (parent == NULL || parent->told == NULL ||
            strcmp(parent->told->executable, process->told->executable) != 0)
            break;
        process = parent;
        if (process->seen.read_s >= halfway_s)
            first = process;
    }
    return first;
}

static double weight_of(const witnessed_process *process) {
    bool is_interpreter =
        process->told->runtime != RUNTIME_OTHER && process->share >= WITNESSED_LEAST_SHARE;
    return process->share + (is_interpreter ? 2 : 0);
}

/* Of several such ancestors, as when a script starts Python twice, the last is taken. */
static const witnessed_process *find_main(const witnessed_run *self, GHashTable *speakers) {
    const witnessed_process *lead = NULL, *found = NULL;
    for (guint i = 0; i < self->processes->len; i++) {
        const witnessed_process *each = witnessed_process_at(self, i);
        if (each->told != NULL && (lead == NULL || weight_of(each) > weight_of(lead)))
            lead = each;
    }
    for (guint i = 0; lead != NULL && i < self->processes->len; i++) {
        const witnessed_process *each = witnessed_process_at(self, i);
        if (each != lead && (each->told == NULL || each->share < lead->share / 4 ||
                             strcmp(each->told->executable, lead->told->executable) != 0))
            continue;
        const witnessed_process *first = first_of_its_kind(self, speakers, each);
        if (found == NULL || first->told > found->told)
            found = first;
    }
    return found;
}

void witnessed_run_take(witnessed_run *self, const char *witness_file,
                        const program_outcome *outcome) {
    *self = (witnessed_run){.processes = g_array_new(false, false, sizeof(witnessed_process)),
                            .file = g_mapped_file_new(witness_file, false, NULL)};
    g_autoptr(GHashTable) speakers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < outcome->processes->len; i++)
        add_process(self, speakers, g_array_index(outcome->processes, tree_process, i));
    gsize count = self->file != NULL ? g_mapped_file_get_length(self->file) / sizeof(testimony) : 0;
    for (gsize i = 0; i < count; i++)
        hear(self, speakers, (const testimony *)g_mapped_file_get_contents(self->file) + i);
    g_autoptr(GList) all = g_hash_table_get_values(speakers);
    for (const GList *each = all; each != NULL; each = each->next) {
        close_last_image(self, each->data);
        self->cpu_ns += process_of(self, each->data)->cpu_ns;
    }
    /* Only the witness knows the time of a short child whose parent ignores SIGCHLD. */
    self->cpu_ns = fmax(self->cpu_ns, outcome->cpu_ns);
    for (guint i = 0; i < self->processes->len; i++) {
        witnessed_process *each = &g_array_index(self->processes, witnessed_process, i);
        each->share = fmax(each->cpu_ns / self->cpu_ns,
                           each->seen.peak_pss_bytes / outcome->memory.peak_pss_bytes);
    }
    self->main = find_main(self, speakers);
}

void witness_warn(const program_outcome *outcome, results_run *run) {
    if (outcome->cpu_missing != NULL)
        results_add_warning(
            run, "CPU time is a lower bound: a process of the program ignores SIGCHLD, so the "
                 "kernel keeps no account of ending its children. Have it wait for them instead.");
    if (outcome->memory.missing != NULL)
        results_add_warning(run, "%s", outcome->memory.missing);
}

void witnessed_run_clear(witnessed_run *self) {
    g_clear_pointer(&self->processes, g_array_unref);
    g_clear_pointer(&self->file, g_mapped_file_unref);
}

/* It reads its own PSS as it leaves. The others' is from the last sample, less those that have said
 * since that they ended. What it took over from them was in that sample already. */
double witnessed_run_end_pss_bytes(const witnessed_run *self) {
    const witnessed_process *main = self->main;
    double own = main->told->end_pss_bytes, others = main->seen.others_pss_bytes;
    double sampled = others + main->seen.pss_bytes;
    if (own == 0 || isnan(sampled))
        return sampled;
    for (guint i = 0; i < self->processes->len; i++) {
        const witnessed_process *each = witnessed_process_at(self, i);
        if (each->told != NULL && each->told->has_ended && each->told < main->told &&
            each->seen.read_s >= main->seen.read_s)
            others -= each->seen.pss_bytes;
    }
    double grown = fmax((double)main->told->end.resident_bytes - main->seen.rss_bytes, 0);
    /* Its own reading leaves a share of its code to strangers. */
    double sure = (double)main->told->end.resident_bytes - main->seen.most_mapped_data_bytes;
    return fmax(fmax(own, sure), fmin(own + others, sampled + grown));
}

static bool was_serving(const witnessed_process *process) {
    return process->seen.read_s > 0 && !process->seen.has_ended;
}

double witnessed_run_shutdown_cpu_ns(const witnessed_run *self) {
    double sum = 0;
    for (guint i = 0; i < self->processes->len; i++) {
        const witnessed_process *each = witnessed_process_at(self, i);
        sum += was_serving(each) ? each->cpu_ns - each->seen.cpu_ns : 0;
    }
    return sum;
}

collector_tally witnessed_run_collector(const witnessed_run *self, bool is_server) {
    collector_tally sum = {0};
    double timed_ns = 0, untimed_ns = 0;
    for (guint i = 0; i < self->processes->len; i++) {
        const witnessed_process *each = witnessed_process_at(self, i);
        collector_tally at_exit = each->ledger.gc_at_exit;
        at_exit.collections = at_exit.freed_objects = 0;
        collector_tally_add(&sum, &each->ledger.gc_running);
        if (!is_server || !was_serving(each))
            collector_tally_add(&sum, &at_exit);
        if (each->told != NULL && each->told->runtime == RUNTIME_CPYTHON)
            *(each->told->times_collector && each->ledger.is_kept ? &timed_ns : &untimed_ns) +=
                each->cpu_ns;
    }
    bool is_whole = timed_ns > 0 && untimed_ns < WITNESSED_LEAST_SHARE * timed_ns;
    return is_whole ? sum : (collector_tally){NAN, NAN, NAN, NAN};
}

char *witnessed_process_name(const witnessed_process *self) {
    bool was_seen = *self->seen.command != '\0' || self->told == NULL;
    return g_utf8_make_valid(was_seen ? self->seen.command : basename(self->told->executable), -1);
}

GStrv witness_environment(GStrv environment, const char *libexec, const char *witness_file) {
    g_autofree char *library = g_build_filename(libexec, WITNESS_LIBRARY, NULL);
    environment = g_environ_setenv(environment, WITNESS_FILE_VARIABLE, witness_file, true);
    return environment_preload(environment, library);
}

char *witnessed_copy_path(const char *scratch, const char *name, guint number) {
    return g_strdup_printf("%s/%s-%u", scratch, name, number);
}

/* Files are unlinked, not emptied, since those of an earlier run may still be mapped. */
static char *fresh_path(const char *scratch, const char *name, guint number) {
    char *path = witnessed_copy_path(scratch, name, number);
    unlink(path);
    return path;
}

bool witnessed_copy_prepare(witnessed_copy *self, const program *command, GStrv environment,
                            const char *libexec, const char *scratch, guint number,
                            GError **error) {
    *self = (witnessed_copy){.command = *command,
                             .witness_path = fresh_path(scratch, "witness", number),
                             .output_path = fresh_path(scratch, "stdout", number),
                             .errors_path = fresh_path(scratch, "stderr", number)};
    self->environment = witness_environment(g_strdupv(environment), libexec, self->witness_path);
    self->command.environment = (const char *const *)self->environment;
    self->command.output_path = self->output_path;
    self->command.errors_path = self->errors_path;
    self->command.notes_path = self->witness_path;
    self->command.stills_allocator_clock = true;
    int file = open(self->witness_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return fail_run(error, "cannot write in %s: %s", scratch, g_strerror(errno));
    close(file);
    return true;
}

void witnessed_copy_clear(witnessed_copy *self) {
    if (self->command.input > 0)
        close(self->command.input);
    g_strfreev(self->environment);
    g_free(self->witness_path);
    g_free(self->output_path);
    g_free(self->errors_path);
}

static bool is_static(const char *bytes, gsize length) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    if (length < sizeof *header || memcmp(bytes, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phoff > length ||
        header->e_phnum * sizeof(Elf64_Phdr) > length - header->e_phoff)
        return false;
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, bytes + header->e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_INTERP)
            return false;
    }
    return true;
}

bool witness_check_preloadable(const char *command, GError **error) {
    g_autofree char *path = g_find_program_in_path(command);
    struct stat file;
    if (path == NULL || stat(path, &file) != 0)
        return fail_input(error, "cannot start '%s': there is no such executable", command);
    if ((file.st_mode & (S_ISUID | S_ISGID)) != 0 ||
        getxattr(path, "security.capability", NULL, 0) > 0)
        return fail_input(error,
                          "'%s' is setuid, setgid or has capabilities, so the loader will not "
                          "give it another allocator; measure a plain copy of it",
                          command);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, NULL);
    /* The loader itself has no loader, and may be asked to run a program. */
    if (mapped != NULL && !g_str_has_prefix(basename(path), "ld-") &&
        is_static(g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped)))
        return fail_input(error,
                          "'%s' is statically linked, so no other allocator can be loaded into "
                          "it; link it dynamically",
                          command);
    return true;
}
