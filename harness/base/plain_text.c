#include "plain_text.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

enum { REPLACEMENT = 0xfffd };

char *plain_text(const char *text, const char *kept) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *plain = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (g_unichar_iscntrl(c) && strchr(kept, *at) == NULL)
            c = ' ';
        g_string_append_unichar(plain, c == 0xfffe || c == 0xffff ? REPLACEMENT : c);
    }
    return g_string_free(plain, FALSE);
}

static void put(const char *text, FILE *stream) {
    g_autofree char *plain = plain_text(text, "\n\t");
    fputs(plain, stream);
}

static void put_output(const char *text) {
    put(text, stdout);
}

static void put_error(const char *text) {
    put(text, stderr);
}

void plain_text_filter_messages(void) {
    g_set_print_handler(put_output);
    g_set_printerr_handler(put_error);
}
