#include "side_command.h"

#include "environment.h"
#include "escort.h"
#include "installation.h"
#include "scratch.h"

side_command side_command_of(const project *sides, side_index side) {
    side_command self = {g_strdupv(sides->commands[side]), g_strdupv(sides->environments[side]),
                         sides->directories[side]};
    /* AddressSanitizer would refuse to start behind a library that we preload. */
    g_autofree char *options = g_strjoin(":", "verify_asan_link_order=0",
                                         g_environ_getenv(self.environment, "ASAN_OPTIONS"), NULL);
    side_command_set(&self, "ASAN_OPTIONS", options);
    return self;
}

void side_command_set(side_command *self, const char *variable, const char *value) {
    self->environment = g_environ_setenv(self->environment, variable, value, true);
}

void side_command_preload_escort(side_command *self) {
    g_autofree char *part =
        g_build_filename(installation_own_prefix(), OBJBENCH_LIBEXEC, ESCORT_PART, NULL);
    self->environment = environment_preload(self->environment, part);
}

void side_command_surround(side_command *self, const char *const *before,
                           const char *const *after) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_auto(GStrv) middle = self->argv;
    if (before != NULL)
        g_strv_builder_addv(words, (const char **)before);
    g_strv_builder_addv(words, (const char **)middle);
    if (after != NULL)
        g_strv_builder_addv(words, (const char **)after);
    self->argv = g_strv_builder_end(words);
}

program side_command_program(const side_command *self, double timeout_s) {
    return (program){.argv = (const char *const *)self->argv,
                     .environment = (const char *const *)self->environment,
                     .directory = self->directory,
                     .timeout_s = timeout_s};
}

void side_command_clear(side_command *self) {
    g_clear_pointer(&self->argv, g_strfreev);
    g_clear_pointer(&self->environment, g_strfreev);
}

char *side_output_path(const project *sides, side_index side, const char *name) {
    return g_strdup_printf("%s/%s-%d", sides->scratch, name, side);
}

/* If it cannot be made, whatever should write there fails and says so. */
char *side_output_folder(const project *sides, side_index side, const char *name) {
    char *folder = side_output_path(sides, side, name);
    scratch_folder_remove(g_strdup(folder));
    g_mkdir_with_parents(folder, 0700);
    return folder;
}
