#include "progress.h"

#include "plain_text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_CELLS = 24, REDRAW_US = 100 * 1000, LINE_US = 10 * G_USEC_PER_SEC };

struct progress {
    gboolean terminal;
    gint64 start_us, shown_us;
};

progress *progress_new(void) {
    progress *self = g_new0(progress, 1);
    self->terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    self->start_us = g_get_monotonic_time();
    return self;
}

static void erase_bar(const progress *self) {
    if (self != NULL && self->terminal)
        fputs("\r\033[K", stderr);
}

/* A line that wraps could not be erased. */
static void draw_bar(double done, const char *text) {
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int room = (window.ws_col > 0 ? window.ws_col : 80) - 1;
    char bar[BAR_CELLS + 1] = {0};
    for (int i = 0; i < BAR_CELLS; i++)
        bar[i] = i < done * BAR_CELLS ? '#' : '-';
    g_autofree char *line = g_strdup_printf("[%s] %s", bar, text);
    fprintf(stderr, "\r%.*s\033[K", room, line);
}

void progress_update(progress *self, double done, const char *label) {
    gint64 now_us = g_get_monotonic_time();
    if (self->shown_us != 0 && now_us - self->shown_us < (self->terminal ? REDRAW_US : LINE_US))
        return;
    self->shown_us = now_us;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%3d%%", (int)(done * 100));
    if (done > 0.005) {
        int left_s = (int)((double)(now_us - self->start_us) / 1e6 * (1 - done) / done + 0.5);
        g_string_append_printf(text, "  %d:%02d left", left_s / 60, left_s % 60);
    }
    g_autofree char *name = plain_text(label, "");
    g_string_append_printf(text, "  %s", name);
    if (self->terminal)
        draw_bar(done, text->str);
    else
        fprintf(stderr, "%s\n", text->str);
}

void progress_say(progress *self, const char *format, ...) {
    erase_bar(self);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_printerr("%s\n", line);
}

void progress_free(progress *self) {
    if (self != NULL && self->shown_us != 0)
        erase_bar(self);
    g_free(self);
}
