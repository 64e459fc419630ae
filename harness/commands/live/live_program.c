#include "live_program.h"

#include "scratch.h"
#include "secrets.h"

bool live_program_open(live_program *self, GError **error) {
    if ((self->scratch = scratch_folder_new(error)) != NULL)
        self->input = live_input_new(self->scratch);
    return self->scratch != NULL;
}

void live_program_clear(live_program *self) {
    g_clear_pointer(&self->input, live_input_free);
    scratch_folder_remove(self->scratch);
}

static bool copy_prepare(witnessed_copy *made, live_program *self, GStrv environment, guint number,
                         GError **error) {
    g_auto(GStrv) own = g_strdupv(environment);
    if (self->is_predicted)
        own = g_environ_setenv(own, WITNESS_EXACT_VARIABLE, "1", true);
    return witnessed_copy_prepare(made, &self->command, own, self->libexec, self->scratch, number,
                                  error) &&
           (made->command.input = live_input_begin(self->input, error)) >= 0;
}

bool live_program_run(live_program *self, GStrv environment, live_outcome *outcome,
                      GError **error) {
    g_auto(witnessed_copy) one = {0};
    bool ran =
        copy_prepare(&one, self, environment, 0, error) &&
        (self->service != NULL ? program_serve(&one.command, self->service, &outcome->run, error)
                               : program_run(&one.command, &outcome->run, error));
    if (!live_input_end(self->input, ran ? error : NULL) || !ran)
        return false;
    witnessed_run_take(&outcome->seen, one.witness_path, &outcome->run);
    return true;
}

bool live_program_run_sliced(live_program *self, const GStrv *environments, guint count,
                             const double *expected, double timeout_s, live_outcome *outcomes,
                             GError **error) {
    g_autofree witnessed_copy *copies = g_new0(witnessed_copy, count);
    g_autofree program *commands = g_new(program, count);
    g_autofree program_outcome *runs = g_new0(program_outcome, count);
    bool ran = true;
    for (guint i = 0; ran && i < count; i++) {
        ran = copy_prepare(&copies[i], self, environments[i], i + 1, error);
        commands[i] = copies[i].command;
        commands[i].timeout_s = timeout_s;
    }
    ran = ran && programs_run_sliced(commands, count, expected, runs, error);
    for (guint i = 0; i < count; i++) {
        outcomes[i].run = runs[i];
        if (ran)
            witnessed_run_take(&outcomes[i].seen, copies[i].witness_path, &runs[i]);
        witnessed_copy_clear(&copies[i]);
    }
    return ran;
}

void live_outcome_clear(live_outcome *outcome) {
    program_outcome_clear(&outcome->run);
    witnessed_run_clear(&outcome->seen);
}

double live_outcome_end_bytes(const live_outcome *self, bool is_server) {
    return is_server ? self->run.memory.last_pss_bytes : witnessed_run_end_pss_bytes(&self->seen);
}

double live_outcome_peak_bytes(const live_outcome *self, bool is_server) {
    return fmax(self->run.memory.peak_pss_bytes, live_outcome_end_bytes(self, is_server));
}

static GBytes *stream_bytes(const live_program *self, const char *name) {
    g_autofree char *path = witnessed_copy_path(self->scratch, name, 0);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file != NULL && g_mapped_file_get_length(file) > 0 ? g_mapped_file_get_bytes(file)
                                                              : g_bytes_new_static("", 0);
}

void live_program_attach_output(const live_program *self, output_folder *out) {
    g_autoptr(GBytes) output = stream_bytes(self, "stdout"), errors = stream_bytes(self, "stderr");
    output_folder_attach(out, "program.stdout", secrets_output(output));
    output_folder_attach(out, "program.stderr", secrets_output(errors));
}
