#include "profile_tools.h"

#include "child.h"
#include "errors.h"
#include "perf_output.h"
#include "strace_output.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <sys/stat.h>

enum { PROBE_TIMEOUT_S = 60 };

const char *const hardware_events[] = {"cycles",       "instructions",     "branch-misses",
                                       "cache-misses", "dTLB-load-misses", NULL};

static void add_sampler(const profile_tools *tools, GStrvBuilder *argv) {
    /* Frame pointers do not survive Debian's allocators, so stacks are unwound from a copy. The
     * build-id cache would grow in the user's home, and watching BPF delays the exit. */
    g_strv_builder_add_many(argv, "perf", "record", "--no-buildid", "--no-buildid-cache",
                            "--no-bpf-event", "-F", PROFILE_SAMPLES_PER_SECOND, "--call-graph",
                            "dwarf", "-e", NULL);
    if (tools->sees_kernel)
        g_strv_builder_add(argv, "cpu-clock:uk");
    else
        g_strv_builder_add_many(argv, "cpu-clock:u", "--user-callchains", NULL);
}

/* User mode alone, which every user may count, and which leaves out the runner's talk with perf. */
static void add_counters(GStrvBuilder *argv) {
    g_strv_builder_add_many(argv, "perf", "stat", "--all-user", "-x", ";", NULL);
    for (const char *const *event = hardware_events; *event != NULL; event++)
        g_strv_builder_add_many(argv, "-e", *event, NULL);
}

/* perf could count system calls too, but only for root. */
static void add_strace(GStrvBuilder *argv) {
    g_autofree char *calls = g_strjoinv(",", (char **)memory_calls);
    g_autofree char *filter = g_strconcat("trace=write,", calls, NULL);
    g_strv_builder_add_many(argv, "strace", "-f", "-qq", "--seccomp-bpf", "-e", filter, NULL);
}

/* All of the command but the program to watch. */
static GStrvBuilder *command_of(const profile_tools *tools, profile_tool tool, bool gated) {
    GStrvBuilder *argv = g_strv_builder_new();
    if (tool == TOOL_SAMPLER)
        add_sampler(tools, argv);
    else if (tool == TOOL_COUNTERS)
        add_counters(argv);
    else
        add_strace(argv);
    g_autofree char *fifos = g_strconcat("fifo:", tools->control, ",", tools->ack, NULL);
    if (gated)
        g_strv_builder_add_many(argv, "--delay", "-1", "--control", fifos, NULL);
    g_strv_builder_add_many(argv, "-o", tools->output, "--", NULL);
    /* perf record would keep the old file beside the new. */
    g_unlink(tools->output);
    return argv;
}

/* Why the tool cannot watch a program that does nothing, or NULL. */
static char *probe(const profile_tools *tools, profile_tool tool) {
    g_autoptr(GStrvBuilder) builder = command_of(tools, tool, false);
    g_strv_builder_add(builder, "true");
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *path = g_find_program_in_path(argv[0]);
    if (path == NULL)
        return g_strdup_printf("%s is not installed", argv[0]);
    child_request request = {.argv = (const char *const *)argv, .timeout_s = PROBE_TIMEOUT_S};
    g_auto(child_result) result = {0};
    g_autoptr(GError) error = NULL;
    if (!child_run(&request, &result, &error))
        return g_strdup(error->message);
    return result.failure != NULL ? child_complaint(&result) : NULL;
}

/* perf falls back to user mode unasked, unless the event is for the kernel alone. */
static bool may_see_kernel(const profile_tools *tools) {
    const char *const argv[] = {"perf",        "stat", "-e",   "cpu-clock:k", "-o",
                                tools->output, "--",   "true", NULL};
    g_auto(child_result) result = {0};
    return child_run(&(child_request){.argv = argv, .timeout_s = PROBE_TIMEOUT_S}, &result, NULL) &&
           result.failure == NULL;
}

static bool counts_hardware(const profile_tools *tools) {
    g_autofree char *problem = probe(tools, TOOL_COUNTERS), *text = NULL;
    return problem == NULL && g_file_get_contents(tools->output, &text, NULL, NULL) &&
           !isnan(perf_read_count(text, "instructions"));
}

static bool check_sampler(const profile_tools *tools, GError **error) {
    g_autofree char *path = g_find_program_in_path("perf");
    if (path == NULL)
        return fail_run(error, "profile needs perf; install linux-perf (Debian) or "
                               "linux-tools-generic (Ubuntu)");
    g_autofree char *problem = probe(tools, TOOL_SAMPLER);
    if (interrupted())
        return fail_run(error, "interrupted");
    return problem == NULL ||
           fail_run(error,
                    "perf cannot sample here. It said:\n\n%s\n\n"
                    "If it lacks permission, run 'sudo sysctl kernel.perf_event_paranoid=2' (1 "
                    "also shows the kernel). A container must also allow perf_event_open, as "
                    "'docker run --cap-add PERFMON' does. On Ubuntu, perf must match the kernel: "
                    "install linux-tools-$(uname -r).",
                    problem);
}

profile_tools *profile_tools_open(GError **error) {
    g_autoptr(profile_tools) tools = g_new0(profile_tools, 1);
    tools->folder = scratch_folder_new(error);
    if (tools->folder == NULL)
        return NULL;
    tools->control = g_build_filename(tools->folder, "control", NULL);
    tools->ack = g_build_filename(tools->folder, "ack", NULL);
    tools->output = g_build_filename(tools->folder, "output", NULL);
    if (mkfifo(tools->control, 0600) != 0 || mkfifo(tools->ack, 0600) != 0) {
        (void)fail_run(error, "cannot make a FIFO in %s: %s; set TMPDIR to another folder",
                       tools->folder, g_strerror(errno));
        return NULL;
    }
    /* From perf 7 on, the default way to find source lines gives paths without their folders. */
    tools->settings = g_build_filename(tools->folder, "settings", NULL);
    if (!g_file_set_contents(tools->settings, "[addr2line]\nstyle = addr2line\n", -1, error))
        return NULL;
    tools->sees_kernel = may_see_kernel(tools);
    if (!check_sampler(tools, error))
        return NULL;
    tools->has_counters = counts_hardware(tools);
    tools->no_strace = probe(tools, TOOL_STRACE);
    return g_steal_pointer(&tools);
}

void profile_tools_describe(const profile_tools *tools, results_run *run) {
    results_set_context(run, "perf_sampled", tools->sees_kernel ? "user, kernel" : "user");
    if (!tools->sees_kernel)
        results_add_note(run,
                         "Kernel functions: perf may sample only user mode for this user. The "
                         "kernel's time is estimated as the CPU time that no sample covers, and "
                         "the stacks leave it out. To see it, run as root or after "
                         "`sudo sysctl kernel.perf_event_paranoid=1`.");
    if (!tools->has_counters)
        results_add_note(run,
                         "Hardware counters: this machine offers none, as is usual in a virtual "
                         "one, so there are no cycles, instructions or misses.");
    if (tools->no_strace != NULL)
        results_add_note(
            run, "System calls: counting them needs strace, and permission to use ptrace (%s).",
            tools->no_strace);
}

void profile_tools_free(profile_tools *tools) {
    scratch_folder_remove(tools->folder);
    g_free(tools->control);
    g_free(tools->ack);
    g_free(tools->settings);
    g_free(tools->output);
    g_free(tools->no_strace);
    g_free(tools);
}

static bool list_stacks(const profile_tools *tools, char **text, GError **error) {
    const char *const argv[] = {"perf",
                                "script",
                                "-i",
                                tools->output,
                                "-F",
                                PERF_SCRIPT_FIELDS,
                                "--inline",
                                "--full-source-path",
                                "--show-lost-events",
                                NULL};
    /* A user's settings could reorder the stacks, and a symbol server would be asked each time. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "PERF_CONFIG", tools->settings, true);
    environment = g_environ_unsetenv(environment, "DEBUGINFOD_URLS");
    child_request request = {.argv = argv, .environment = (const char *const *)environment};
    g_auto(child_result) result = {0};
    if (!child_run(&request, &result, error))
        return false;
    if (result.failure != NULL) {
        g_autofree char *said = child_complaint(&result);
        return fail_run(error, "perf cannot read its own samples: %s", said);
    }
    *text = g_strdup(result.output->str);
    return true;
}

GPtrArray *profile_tools_watch(const profile_tools *tools, profile_tool tool, const arm *self,
                               const job *work, pass_options options, char **findings,
                               GError **error) {
    bool is_perf = tool != TOOL_STRACE;
    g_autoptr(GStrvBuilder) builder = command_of(tools, tool, is_perf);
    g_auto(GStrv) wrapper = g_strv_builder_end(builder);
    options.wrapper = (const char *const *)wrapper;
    /* Under strace nobody listens, but the runner's words to perf mark the region in the log. */
    options.perf_control = is_perf ? tools->control : "/dev/null";
    options.perf_ack = is_perf ? tools->ack : "/dev/zero";
    g_autoptr(GPtrArray) samples = pass_run(PASS_FIXED, self, &work, 1, &options, error);
    if (samples == NULL || ((const pass_sample *)samples->pdata[0])->error != NULL)
        return g_steal_pointer(&samples);
    bool read = tool == TOOL_SAMPLER ? list_stacks(tools, findings, error)
                                     : g_file_get_contents(tools->output, findings, NULL, error);
    return read ? g_steal_pointer(&samples) : NULL;
}
