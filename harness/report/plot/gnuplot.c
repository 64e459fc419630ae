/* Runs gnuplot, and tidies the SVG that it writes. */
#include "errors.h"
#include "figure.h"

#include <string.h>
#include <unistd.h>

static char *run_script_file(const char *program, const char *path, GError **error) {
    const char *argv[] = {program, "--default-settings", path, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    environment = g_environ_unsetenv(environment, "GNUTERM");
    g_autofree char *output = NULL, *complaints = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_DEFAULT, NULL, NULL, &output,
                      &complaints, &status, error))
        return NULL;
    if (status == 0 && strstr(output, "</svg>") != NULL)
        return g_steal_pointer(&output);
    /* The last line has the cause, after the name of the script. */
    const char *cause = strrchr(g_strchomp(complaints), '\n');
    cause = cause != NULL ? cause + 1 : complaints;
    const char *name_end = strstr(cause, ".gp\" ");
    (void)fail_run(error, "gnuplot failed: %s",
                   name_end != NULL ? name_end + strlen(".gp\" ")
                   : *cause != '\0' ? cause
                                    : "it drew nothing");
    return NULL;
}

static char *run_script(const char *script, GError **error) {
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (program == NULL) {
        (void)fail_run(error, "gnuplot is not on PATH; install it (Debian and Ubuntu: gnuplot-nox) "
                              "and redraw with `objbench report`");
        return NULL;
    }
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("objbench-XXXXXX.gp", &path, error);
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    char *svg = NULL;
    if (g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
        svg = run_script_file(program, path, error);
    unlink(path);
    return svg;
}

/* Each keeps the picture as it is, and together they halve the file. */
static const char *const tidying[][2] = {
    {"<(title|desc)>[^<]*</\\1>", ""}, /* "gnuplot_plot_1" would show as a tooltip */
    {"[\t\n]+ *|  +", " "},
    {"> <", "><"},
    {"<g [^>]*[^/]></g>", ""},
    {" font-family=\"Arial\" ?| stroke-linecap=\"butt\"| stroke-linejoin=\"miter\"", " "},
    {"<tspan *>([^<]*)</tspan>", "\\1"},
    {"<svg ", "<svg font-family=\"Helvetica, Arial, sans-serif\" "},
    {"</g><g", "</g>\n<g"},
};

static gboolean append_text(const GMatchInfo *match, GString *out, void *data) {
    const GPtrArray *texts = data;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    guint64 token = g_ascii_strtoull(digits, NULL, 10);
    g_autofree char *escaped =
        g_markup_escape_text(token < texts->len ? texts->pdata[token] : "", -1);
    g_string_append(out, escaped);
    return false;
}

char *gnuplot_draw(const char *script, const GPtrArray *texts, GError **error) {
    g_autofree char *svg = run_script(script, error);
    for (size_t i = 0; svg != NULL && i < G_N_ELEMENTS(tidying); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(tidying[i][0], G_REGEX_RAW, 0, NULL);
        g_autofree char *before = svg;
        svg = g_regex_replace(pattern, before, -1, 0, tidying[i][1], 0, error);
    }
    if (svg == NULL)
        return NULL;
    g_autoptr(GRegex) token = g_regex_new("\\{(\\d+)\\}", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(token, svg, -1, 0, 0, append_text, (void *)texts, error);
}
