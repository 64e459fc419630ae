/* Runs gnuplot, and tidies the SVG that it writes. Starting gnuplot costs more than drawing, so one
 * process draws all of a document's figures. */
#include "child.h"
#include "errors.h"
#include "figure.h"

#include <string.h>
#include <unistd.h>

/* gnuplot closes its SVG even after an error, so only this shows that a figure is whole. */
#define END_MARK "<!-- end of figure -->"
#define SILENCE_S 60
#define EPILOGUE "unset output\nset print '-'\nprint '" END_MARK "'\nreset\n"

/* Each keeps the picture as it is, and together they halve the file. */
static const char *const tidying[][2] = {
    {"<(title|desc)>[^<]*</\\1>", ""}, /* "gnuplot_plot_1" would show as a tooltip */
    {"\\s*\n\\s*|  +", " "},
    {"(?<=>) (?=<)| font-family=\"Arial\"| stroke-linecap=\"butt\"| stroke-linejoin=\"miter\"|"
     " id=\"gnuplot_plot_\\w+\"|(?<=\\d)\\.00(?!\\d)|<path [^>]* d='M[\\d.,]+ '/>",
     ""},
    {"<g(?: [^>]*[^/])?></g>", ""},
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

static char *finished_svg(const char *raw, const GPtrArray *texts, GError **error) {
    g_autofree char *svg = g_strstrip(g_strdup(raw));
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

/* False only if gnuplot could not be started. */
static bool run_script(const char *script, child_result *result, GError **error) {
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (program == NULL)
        return fail_run(error, "gnuplot is not on PATH; install it (Debian and Ubuntu: "
                               "gnuplot-nox) and redraw with `objbench report`");
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("objbench-XXXXXX.gp", &path, error);
    if (descriptor < 0)
        return false;
    close(descriptor);
    const char *argv[] = {program, "--default-settings", path, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    environment = g_environ_unsetenv(environment, "GNUTERM");
    bool started =
        g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
        child_run(&(child_request){.argv = argv,
                                   .environment = (const char *const *)environment,
                                   .timeout_s = SILENCE_S,
                                   .outlasts_interrupts = true},
                  result, error);
    unlink(path);
    return started;
}

/* The last line has the cause, after the name of the script and a line number. */
static void blame(canvas *page, char *complaints) {
    const char *cause = strrchr(g_strchomp(complaints), '\n');
    cause = cause != NULL ? cause + 1 : complaints;
    const char *place = strstr(cause, ".gp\" line ");
    if (place != NULL && strstr(place, ": ") != NULL)
        cause = strstr(place, ": ") + 2;
    bool silent = *cause == '\0' || g_str_has_prefix(cause, "warning");
    (void)fail_run(&page->error, "gnuplot failed: %s", silent ? "it drew nothing" : cause);
}

/* Settles at least the first of the pages. gnuplot stops at an error, and leaves the rest. */
static void draw_until_failure(const GPtrArray *pages) {
    g_autoptr(GString) script = g_string_new(NULL);
    for (guint i = 0; i < pages->len; i++)
        g_string_append(g_string_append(script, ((canvas *)pages->pdata[i])->script->str),
                        EPILOGUE);
    g_auto(child_result) result = {0};
    g_autoptr(GError) error = NULL;
    if (!run_script(script->str, &result, &error)) {
        for (guint i = 0; i < pages->len; i++)
            ((canvas *)pages->pdata[i])->error = g_error_copy(error);
        return;
    }
    g_auto(GStrv) pieces = g_strsplit(result.output->str, END_MARK, -1);
    guint whole = MAX(g_strv_length(pieces), 1) - 1;
    for (guint i = 0; i < pages->len && i <= whole; i++) {
        canvas *page = pages->pdata[i];
        if (i < whole)
            page->svg = finished_svg(pieces[i], page->texts, &page->error);
        else
            blame(page, result.errors->str);
    }
}

void gnuplot_draw(canvas *pages, guint count) {
    for (;;) {
        g_autoptr(GPtrArray) waiting = g_ptr_array_new();
        for (guint i = 0; i < count; i++)
            if (pages[i].svg == NULL && pages[i].error == NULL)
                g_ptr_array_add(waiting, &pages[i]);
        if (waiting->len == 0)
            return;
        draw_until_failure(waiting);
    }
}
