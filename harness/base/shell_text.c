#include "shell_text.h"

#include <glib.h>

char *shell_word(const char *word) {
    gboolean plain = g_regex_match_simple("^[A-Za-z0-9_/.,:=+-]+\\z", word, G_REGEX_RAW, 0);
    return plain ? g_strdup(word) : g_shell_quote(word);
}

char *shell_command(const char *const *words) {
    GString *line = g_string_new(NULL);
    for (; *words != NULL; words++) {
        g_autofree char *word = shell_word(*words);
        g_string_append_printf(line, "%s%s", line->len > 0 ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}
