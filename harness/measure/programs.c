#include "programs.h"

#include "errors.h"
#include "installation.h"
#include "resources.h"
#include "seconds.h"
#include "secrets.h"
#include "slices.h"
#include "stilled_clock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEP_S 0.1
#define READY_POLL_S 0.05
#define READY_TIMEOUT_S 60.0
/* Leftover processes that did no work for this long are only waiting. */
#define IDLE_S 0.25
/* For a program to clean up after the Ctrl-C that we pass on. */
#define CLEAN_UP_S 1.0

enum {
    LAST_WORDS_BYTES = 1500,
    SIGNALLED_STATUS = 128,
    MOST_ATTEMPTS = 4,
    LEAST_ROOM_BYTES = 1 << 18
};

typedef struct running {
    const program *which;
    program_outcome *outcome;
    process_tree *tree;
    /* One file if they are kept in memory. */
    int output, errors;
    /* The time that it has been allowed to run, and those at which things happened. */
    double ran_s, command_ended_s, busy_s;
    bool is_sampled, complains;
    /* -1 while its last words may still come. */
    off_t words_end;
    /* In slices, if its allocator has a clock of its own. */
    stilled_clock clock;
} running;

void program_outcome_warn(const program_outcome *outcome, results_run *run) {
    if (outcome->cpu_missing != NULL)
        results_add_warning(run, "%s", outcome->cpu_missing);
    if (outcome->memory.missing != NULL)
        results_add_warning(run, "%s", outcome->memory.missing);
}

void program_outcome_clear(program_outcome *outcome) {
    g_free(outcome->failure);
    g_free(outcome->last_words);
    g_free(outcome->leftover);
    g_clear_pointer(&outcome->processes, g_array_unref);
    g_clear_pointer(&outcome->timeline, g_array_unref);
    *outcome = (program_outcome){0};
}

static int open_stream(const char *path) {
    if (path != NULL)
        return open(path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    return child_memory_file();
}

static void close_streams(running *self) {
    if (self->output >= 0)
        close(self->output);
    if (self->errors >= 0 && self->errors != self->output)
        close(self->errors);
}

static bool start(running *self, const program *which, program_outcome *outcome, GError **error) {
    *outcome = (program_outcome){.memory = tree_memory_none(NULL), .load_wall_ns = NAN};
    *self = (running){.which = which, .outcome = outcome, .command_ended_s = NAN, .words_end = -1};
    self->output = open_stream(which->output_path);
    self->errors = which->errors_path != NULL ? open_stream(which->errors_path) : self->output;
    child_streams streams = {which->input > 0 ? which->input : -1, self->output, self->errors, -1};
    if (self->output < 0 || self->errors < 0)
        (void)fail_run(error, "cannot keep the output of '%s': %s", which->argv[0],
                       g_strerror(errno));
    else
        self->tree = process_tree_start(&(child_request){.argv = which->argv,
                                                         .environment = which->environment,
                                                         .directory = which->directory,
                                                         .streams = &streams},
                                        error);
    if (self->tree == NULL)
        close_streams(self);
    return self->tree != NULL;
}

/* Time for which we were suspended ourselves does not count towards a timeout. */
static void let_run(running *self, double seconds) {
    double start_s = seconds_now();
    (self->is_sampled ? process_tree_watch : process_tree_wait)(self->tree, seconds);
    self->ran_s += fmin(seconds_now() - start_s, seconds + 1);
    off_t unwanted = lseek(self->output, 0, SEEK_END) - SKETCH_BYTES;
    if (self->which->output_path == NULL && unwanted > 0)
        fallocate(self->output, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, unwanted);
}

/* Reads more than is kept, so that no secret is cut in two before it is hidden. */
static char *last_words(const running *self) {
    char text[8 * LAST_WORDS_BYTES];
    off_t from = MAX(self->words_end - (off_t)sizeof text, 0);
    ssize_t length = pread(self->complains ? self->errors : self->output, text,
                           (size_t)(self->words_end - from), from);
    g_autofree char *valid = g_utf8_make_valid(text, MAX(length, 0));
    g_autofree char *words = g_strchomp(secrets_text(valid));
    const char *tail = words + MAX(strlen(words), LAST_WORDS_BYTES) - LAST_WORDS_BYTES;
    const char *line_end = tail > words ? strchr(tail, '\n') : NULL;
    return g_utf8_make_valid(line_end != NULL ? line_end + 1 : tail, -1);
}

/* Its last words end here, whatever it prints later. */
static void stop_listening(running *self) {
    self->complains = lseek(self->errors, 0, SEEK_END) > 0;
    self->words_end = lseek(self->complains ? self->errors : self->output, 0, SEEK_END);
}

static int status_of(int wait_status) {
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status)
                                  : SIGNALLED_STATUS + WTERMSIG(wait_status);
}

static bool empties_within(running *self, double seconds) {
    double end_s = seconds_now() + seconds;
    while (!process_tree_is_empty(self->tree) && seconds_now() < end_s)
        process_tree_wait(self->tree, end_s - seconds_now());
    return process_tree_is_empty(self->tree);
}

static void withhold_memory(program_outcome *outcome, const char *why) {
    outcome->memory = tree_memory_none(why);
    g_array_set_size(outcome->timeline, 0);
    for (guint i = 0; i < outcome->processes->len; i++) {
        tree_process *each = &g_array_index(outcome->processes, tree_process, i);
        each->pss_bytes = each->peak_pss_bytes = each->others_pss_bytes = NAN;
    }
}

/* The outcome takes over the ending's arrays. */
static tree_ending finish(running *self) {
    program_outcome *outcome = self->outcome;
    if (!process_tree_command_ended(self->tree, NULL)) {
        outcome->exit_status = -1;
        process_tree_signal(self->tree, SIGINT);
        process_tree_signal(self->tree, SIGCONT);
        (void)empties_within(self, CLEAN_UP_S);
    }
    tree_ending ending;
    process_tree_finish(g_steal_pointer(&self->tree), &ending);
    outcome->cpu_ns = ending.cpu_ns;
    outcome->system_ns = ending.system_ns;
    outcome->cpu_missing = ending.cpu_missing;
    outcome->sleeps = ending.sleeps;
    outcome->had_stopped_process = ending.had_stopped_process;
    outcome->wall_ns = ending.wall_ns;
    outcome->minor_faults = ending.minor_faults;
    outcome->sampling_cpu_ns = ending.sampling_cpu_ns;
    outcome->timeline = ending.timeline;
    if (outcome->processes == NULL)
        outcome->processes = ending.processes;
    else
        g_array_unref(ending.processes);
    if (outcome->memory.missing != NULL)
        withhold_memory(outcome, outcome->memory.missing);
    if (self->words_end < 0)
        stop_listening(self);
    outcome->last_words = last_words(self);
    output_sketch_add_file(&outcome->printed, self->output);
    if (self->errors != self->output)
        output_sketch_add_file(&outcome->printed, self->errors);
    close_streams(self);
    return ending;
}

/* Programs that end by themselves */

static bool has_timed_out(const running *self) {
    return self->which->timeout_s > 0 && self->ran_s > self->which->timeout_s;
}

/* A command that has ended may have left work to others, which belongs to the run. */
static bool is_over(running *self) {
    program_outcome *outcome = self->outcome;
    bool has_ended = process_tree_command_ended(self->tree, NULL);
    if (isnan(self->command_ended_s))
        outcome->memory = process_tree_memory(self->tree);
    if (!has_ended || process_tree_is_empty(self->tree))
        return has_ended || has_timed_out(self);
    if (isnan(self->command_ended_s)) {
        self->command_ended_s = self->busy_s = self->ran_s;
        (void)process_tree_is_busy(self->tree);
        return false;
    }
    tree_memory memory = process_tree_memory(self->tree);
    outcome->memory.peak_pss_bytes = memory.peak_pss_bytes;
    outcome->memory.missing = memory.missing;
    if (process_tree_is_busy(self->tree)) {
        self->busy_s = self->ran_s;
        outcome->memory = process_tree_memory(self->tree);
    }
    bool is_idle = self->ran_s > self->busy_s + IDLE_S;
    if (!is_idle && self->ran_s < self->command_ended_s + PROGRAM_LINGER_S)
        return false;
    const tree_process *survivor = process_tree_survivor(self->tree);
    outcome->leftover = survivor != NULL ? g_utf8_make_valid(survivor->command, -1) : NULL;
    outcome->was_cut_short = survivor != NULL && !is_idle;
    return true;
}

static void conclude(running *self) {
    program_outcome *outcome = self->outcome;
    tree_ending ending = finish(self);
    int wait_status = ending.wait_status;
    if (self->is_sampled && outcome->memory.missing == NULL)
        outcome->memory.peak_pss_bytes =
            fmax(outcome->memory.peak_pss_bytes, ending.sure_peak_bytes);
    if (outcome->exit_status < 0) {
        outcome->failure = g_strdup_printf("was stopped after %g s", self->which->timeout_s);
        return;
    }
    outcome->exit_status = status_of(wait_status);
    if (outcome->exit_status != self->which->good_status)
        outcome->failure = child_describe_ending(wait_status);
}

/* A program that cannot write to the file that we gave it is not at fault, nor did it run as it
 * should. */
static bool check_room(const char *path, const char *command, GError **error) {
    struct stat file;
    struct statvfs disk;
    struct rlimit size;
    if (path == NULL || stat(path, &file) != 0)
        return true;
    if (getrlimit(RLIMIT_FSIZE, &size) == 0 && (rlim_t)file.st_size >= size.rlim_cur)
        return fail_run(error, "cannot keep the output of '%s': %s; raise `ulimit -f`", command,
                        g_strerror(EFBIG));
    return statvfs(path, &disk) != 0 || disk.f_blocks == 0 ||
           (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize >= LEAST_ROOM_BYTES ||
           fail_run(error, "cannot keep the output of '%s' in %s: %s; free some, or set TMPDIR",
                    command, path, g_strerror(ENOSPC));
}

static bool check_undisturbed(const program *which, GError **error) {
    return (!interrupted() || fail_run(error, "interrupted")) &&
           check_room(which->output_path, which->argv[0], error) &&
           check_room(which->errors_path, which->argv[0], error);
}

static bool run_once(const program *which, program_outcome *outcome, GError **error) {
    running self;
    if (!start(&self, which, outcome, error))
        return false;
    self.is_sampled = true;
    do
        let_run(&self, STEP_S);
    while (!is_over(&self) && !interrupted());
    conclude(&self);
    return check_undisturbed(which, error);
}

typedef struct slicing {
    const program *programs;
    program_outcome *outcomes;
    running *runs;
    GError *error;
} slicing;

static bool start_sliced(running *self, const program *which, program_outcome *outcome,
                         GError **error) {
    if (!which->stills_allocator_clock)
        return start(self, which, outcome, error);
    g_autofree char *libexec = g_build_filename(installation_own_prefix(), OBJBENCH_LIBEXEC, NULL);
    g_auto(GStrv) environment =
        which->environment != NULL ? g_strdupv((char **)which->environment) : g_get_environ();
    stilled_clock clock;
    if (!stilled_clock_open(&clock, libexec, &environment, error))
        return false;
    environment = g_environ_setenv(environment, TURN_CLOCK_ALLOCATORS_VARIABLE, "1", true);
    program clocked = *which;
    clocked.environment = (const char *const *)environment;
    bool has_started = start(self, &clocked, outcome, error);
    self->which = which;
    self->clock = clock;
    return has_started;
}

static bool advance(void *data, guint who, double seconds) {
    slicing *all = data;
    running *self = &all->runs[who];
    if (all->error != NULL)
        return true;
    stilled_clock_resume(&self->clock);
    if (self->tree != NULL)
        process_tree_signal(self->tree, SIGCONT);
    else if (!start_sliced(self, &all->programs[who], &all->outcomes[who], &all->error))
        return true;
    let_run(self, seconds);
    if (!is_over(self)) {
        process_tree_signal(self->tree, SIGSTOP);
        stilled_clock_stop(&self->clock);
        return false;
    }
    conclude(self);
    self->outcome->wall_ns = NAN;
    return true;
}

static bool run_sliced_once(const program *programs, guint count, const double *expected,
                            program_outcome *outcomes, GError **error) {
    g_autofree running *runs = g_new0(running, count);
    memset(outcomes, 0, count * sizeof *outcomes);
    slicing all = {.programs = programs, .outcomes = outcomes, .runs = runs};
    resources_pin(0, programs->lane);
    bool went_on = slices_run(
        &(sliced_work){.self = &all, .count = count, .expected = expected, .advance = advance},
        error);
    resources_unpin(0);
    for (guint i = 0; i < count; i++) {
        if (runs[i].tree != NULL)
            conclude(&runs[i]);
        stilled_clock_close(&runs[i].clock);
    }
    if (went_on && all.error != NULL) {
        g_propagate_error(error, all.error);
        return false;
    }
    g_clear_error(&all.error);
    for (guint i = 0; i < count; i++)
        went_on = went_on && check_undisturbed(&programs[i], error);
    return went_on;
}

/* Servers */

/* One that forks into the background leaves a command that ended well, and is still there. */
static bool is_serving(running *server, const char *when) {
    int status;
    if (server->outcome->failure != NULL || interrupted())
        return false;
    if (process_tree_command_ended(server->tree, &status) &&
        (status != 0 || process_tree_is_empty(server->tree))) {
        g_autofree char *ending = child_describe_ending(status);
        server->outcome->failure = g_strdup_printf("%s %s", ending, when);
    } else if (has_timed_out(server)) {
        server->outcome->failure =
            g_strdup_printf("was stopped after %g s, %s", server->which->timeout_s, when);
    }
    return server->outcome->failure == NULL;
}

static void serve_for(running *server, double seconds, const char *when) {
    for (double end_s = server->ran_s + seconds; is_serving(server, when) && server->ran_s < end_s;)
        let_run(server, fmin(STEP_S, end_s - server->ran_s));
}

/* Runs a command beside the server, in a tree of its own, until it ends or the server does. */
static bool run_beside(running *server, const char *const *argv, double until_s, const char *when,
                       program_outcome *outcome, GError **error) {
    const program client = {.argv = argv, .timeout_s = until_s};
    running self;
    if (!start(&self, &client, outcome, error))
        return false;
    while (!process_tree_command_ended(self.tree, NULL) && is_serving(server, when) &&
           server->ran_s < until_s) {
        let_run(server, READY_POLL_S / 5);
        let_run(&self, 0);
    }
    conclude(&self);
    return true;
}

static bool wait_until_ready(running *server, const char *const *ready, GError **error) {
    const char *when = "before it was ready";
    double limit_s = server->which->timeout_s > 0 ? server->which->timeout_s : READY_TIMEOUT_S;
    while (ready != NULL && is_serving(server, when)) {
        g_auto(program_outcome) answer = {0};
        if (!run_beside(server, ready, limit_s, when, &answer, error))
            return false;
        if (answer.failure == NULL)
            break;
        serve_for(server, READY_POLL_S, when);
        if (server->ran_s < limit_s)
            continue;
        g_free(server->outcome->failure);
        server->outcome->failure =
            g_strdup_printf("was never ready: after %g s, the --ready command still %s%s%s%s",
                            limit_s, answer.exit_status < 0 ? "had not ended" : answer.failure,
                            *answer.last_words != '\0' ? " (" : "", answer.last_words,
                            *answer.last_words != '\0' ? ")" : "");
    }
    return true;
}

static bool apply_load(running *server, const char *const *load, GError **error) {
    const char *when = "under load";
    if (load == NULL || !is_serving(server, when))
        return true;
    g_auto(program_outcome) done = {0};
    if (!run_beside(server, load, INFINITY, when, &done, error))
        return false;
    server->outcome->load_wall_ns = done.wall_ns;
    /* A load often notices a server's death before we do. */
    if (done.failure != NULL)
        serve_for(server, IDLE_S, when);
    if (done.failure != NULL && is_serving(server, when))
        server->outcome->failure =
            g_strdup_printf("was running, but the --load command %s%s%s%s", done.failure,
                            *done.last_words != '\0' ? " (" : "", done.last_words,
                            *done.last_words != '\0' ? ")" : "");
    return true;
}

static void stop(running *server, const program_service *service) {
    process_tree_signal(server->tree, service->stop_signal);
    for (double end_s = server->ran_s + service->grace_s;
         !process_tree_is_empty(server->tree) && server->ran_s < end_s && !interrupted();)
        let_run(server, STEP_S);
    const tree_process *survivor = process_tree_survivor(server->tree);
    if (survivor == NULL) {
        (void)empties_within(server, CLEAN_UP_S);
        return;
    }
    g_autofree char *command = g_utf8_make_valid(survivor->command, -1);
    server->outcome->failure = g_strdup_printf(
        "ignored SIG%s: `%s` was still there after %g s, and was killed; see --stop-signal and --grace",
        sigabbrev_np(service->stop_signal), command, service->grace_s);
    process_tree_signal(server->tree, SIGKILL);
}

static bool drive(running *server, const program_service *service, GError **error) {
    if (!wait_until_ready(server, service->ready, error))
        return false;
    process_tree_restart_mean(server->tree);
    double ready_s = server->ran_s;
    if (!apply_load(server, service->load, error))
        return false;
    const char *when = service->load != NULL ? "under load" : "before --duration was over";
    serve_for(server, ready_s + service->duration_s - server->ran_s, when);
    process_tree_sample(server->tree);
    let_run(server, 0);
    if (!is_serving(server, when))
        return true;
    server->outcome->memory = process_tree_memory(server->tree);
    server->outcome->processes = process_tree_list(server->tree);
    server->is_sampled = false;
    stop(server, service);
    return true;
}

static bool serve_once(const program *which, const program_service *service,
                       program_outcome *outcome, GError **error) {
    running server;
    if (!start(&server, which, outcome, error))
        return false;
    server.is_sampled = true;
    bool driven = drive(&server, service, error);
    /* What it says on being interrupted by us would hide the cause. */
    stop_listening(&server);
    (void)finish(&server);
    outcome->exit_status = -1;
    return driven && check_undisturbed(which, error);
}

/* Runs that we were suspended in. The program runs on meanwhile, unwatched. */

typedef struct attempt {
    const program *programs;
    program_outcome *outcomes;
    guint count, number;
    unsigned suspensions;
    /* Where each one's input stood, or -1 for a pipe. */
    off_t *origins;
} attempt;

static attempt first_attempt(const program *programs, program_outcome *outcomes, guint count) {
    attempt self = {programs, outcomes, count, 1, suspensions(), g_new(off_t, count)};
    for (guint i = 0; i < count; i++)
        self.origins[i] = programs[i].input > 0 ? lseek(programs[i].input, 0, SEEK_CUR) : 0;
    return self;
}

static void attempt_clear(attempt *self) {
    g_free(self->origins);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(attempt, attempt_clear)

static bool rewind_files(const program *which, off_t origin) {
    return (which->input <= 0 || (origin >= 0 && lseek(which->input, origin, SEEK_SET) >= 0)) &&
           (which->notes_path == NULL || truncate(which->notes_path, 0) == 0);
}

/* Prepares another attempt, if the last was spoilt and can be repeated. */
static bool must_repeat(attempt *self) {
    if (suspensions() == self->suspensions)
        return false;
    self->suspensions = suspensions();
    bool repeats = self->number++ < MOST_ATTEMPTS;
    for (guint i = 0; i < self->count; i++)
        repeats = repeats && rewind_files(&self->programs[i], self->origins[i]);
    for (guint i = 0; i < self->count; i++) {
        if (repeats)
            program_outcome_clear(&self->outcomes[i]);
        else if (self->outcomes[i].timeline != NULL)
            withhold_memory(&self->outcomes[i],
                            "The memory of a run is left out: objbench was suspended during it, "
                            "and could not repeat it.");
    }
    if (repeats)
        g_printerr("objbench: suspended during a run, which is repeated\n");
    return repeats;
}

bool program_run(const program *which, program_outcome *outcome, GError **error) {
    g_auto(attempt) self = first_attempt(which, outcome, 1);
    while (run_once(which, outcome, error))
        if (!must_repeat(&self))
            return true;
    return false;
}

bool program_serve(const program *which, const program_service *service, program_outcome *outcome,
                   GError **error) {
    g_auto(attempt) self = first_attempt(which, outcome, 1);
    while (serve_once(which, service, outcome, error))
        if (!must_repeat(&self))
            return true;
    return false;
}

bool programs_run_sliced(const program *programs, guint count, const double *expected,
                         program_outcome *outcomes, GError **error) {
    g_auto(attempt) self = first_attempt(programs, outcomes, count);
    while (run_sliced_once(programs, count, expected, outcomes, error))
        if (!must_repeat(&self))
            return true;
    return false;
}

/* The first character outside quotes that asks for a shell, or 0. */
static char find_shell_syntax(const char *text) {
    char quote = 0;
    for (; *text != '\0'; text++) {
        if (*text == '\\' && quote != '\'' && text[1] != '\0')
            text++;
        else if (quote != 0)
            quote = *text == quote ? 0 : quote;
        else if (*text == '\'' || *text == '"')
            quote = *text;
        else if (strchr("|;<>`$", *text) != NULL ||
                 (*text == '&' && (text[1] == '&' || text[1] == ' ' || text[1] == '\0')))
            return *text;
    }
    return 0;
}

GStrv program_words(const char *option, const char *text, GError **error) {
    GStrv words = NULL;
    g_autoptr(GError) cause = NULL;
    char syntax = find_shell_syntax(text);
    if (syntax != 0)
        (void)fail_input(error,
                         "%s runs without a shell, so '%c' would be plain text; quote it, or "
                         "write: sh -c '...'",
                         option, syntax);
    else if (!g_shell_parse_argv(text, NULL, &words, &cause))
        (void)fail_input(error, "%s is not a command: %s", option, cause->message);
    return words;
}
