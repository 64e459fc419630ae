#include "live_program.h"

#include "errors.h"
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* One copy of the program, and what it owns while it runs. */
typedef struct copy {
    program command;
    GStrv environment;
    char *witness_path, *output_path, *errors_path;
} copy;

bool live_program_open(live_program *self, GError **error) {
    if ((self->scratch = scratch_folder_new(error)) != NULL)
        self->input = live_input_new(self->scratch);
    return self->scratch != NULL;
}

void live_program_clear(live_program *self) {
    g_clear_pointer(&self->input, live_input_free);
    scratch_folder_remove(self->scratch);
}

static char *path_of(const live_program *self, const char *name, guint number) {
    return g_strdup_printf("%s/%s-%u", self->scratch, name, number);
}

/* Files are unlinked, not emptied, since those of an earlier run may still be mapped. */
static char *fresh_path(const live_program *self, const char *name, guint number) {
    char *path = path_of(self, name, number);
    unlink(path);
    return path;
}

static bool copy_prepare(copy *made, live_program *self, GStrv environment, guint number,
                         GError **error) {
    *made = (copy){.command = self->command,
                   .witness_path = fresh_path(self, "witness", number),
                   .output_path = fresh_path(self, "stdout", number),
                   .errors_path = fresh_path(self, "stderr", number)};
    made->environment =
        live_witness_environment(g_strdupv(environment), self->libexec, made->witness_path);
    if (self->is_predicted)
        made->environment = g_environ_setenv(made->environment, WITNESS_EXACT_VARIABLE, "1", true);
    made->command.environment = (const char *const *)made->environment;
    made->command.output_path = made->output_path;
    made->command.errors_path = made->errors_path;
    made->command.stills_allocator_clock = true;
    int file = open(made->witness_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return fail_run(error, "cannot write in %s: %s", self->scratch, g_strerror(errno));
    close(file);
    return (made->command.input = live_input_begin(self->input, error)) >= 0;
}

static void copy_clear(copy *self) {
    if (self->command.input > 0)
        close(self->command.input);
    g_strfreev(self->environment);
    g_free(self->witness_path);
    g_free(self->output_path);
    g_free(self->errors_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(copy, copy_clear)

bool live_program_run(live_program *self, GStrv environment, live_outcome *outcome,
                      GError **error) {
    g_auto(copy) one = {0};
    bool ran =
        copy_prepare(&one, self, environment, 0, error) &&
        (self->service != NULL ? program_serve(&one.command, self->service, &outcome->run, error)
                               : program_run(&one.command, &outcome->run, error));
    if (!live_input_end(self->input, ran ? error : NULL) || !ran)
        return false;
    live_census_take(&outcome->census, one.witness_path, &outcome->run);
    return true;
}

bool live_program_run_sliced(live_program *self, const GStrv *environments, guint count,
                             const double *expected, live_outcome *outcomes, GError **error) {
    g_autofree copy *copies = g_new0(copy, count);
    g_autofree program *commands = g_new(program, count);
    g_autofree program_outcome *runs = g_new0(program_outcome, count);
    bool ran = true;
    for (guint i = 0; ran && i < count; i++) {
        ran = copy_prepare(&copies[i], self, environments[i], i + 1, error);
        commands[i] = copies[i].command;
    }
    ran = ran && programs_run_sliced(commands, count, expected, runs, error);
    for (guint i = 0; i < count; i++) {
        outcomes[i].run = runs[i];
        if (ran)
            live_census_take(&outcomes[i].census, copies[i].witness_path, &runs[i]);
        copy_clear(&copies[i]);
    }
    return ran;
}

void live_outcome_clear(live_outcome *outcome) {
    program_outcome_clear(&outcome->run);
    live_census_clear(&outcome->census);
}

static GBytes *stream_bytes(const live_program *self, const char *name) {
    g_autofree char *path = path_of(self, name, 0);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file != NULL && g_mapped_file_get_length(file) > 0 ? g_mapped_file_get_bytes(file)
                                                              : g_bytes_new_static("", 0);
}

char *live_program_output_digest(const live_program *self) {
    g_autoptr(GBytes) bytes = stream_bytes(self, "stdout");
    return g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
}

void live_program_attach_output(const live_program *self, output_folder *out) {
    output_folder_attach(out, "program.stdout", stream_bytes(self, "stdout"));
    output_folder_attach(out, "program.stderr", stream_bytes(self, "stderr"));
}
