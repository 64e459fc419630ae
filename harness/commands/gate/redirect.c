#include "redirect.h"

#include "side_files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* What may stand around a path in an option, a list or a line for a shell. */
#define AROUND_PATHS " \t\n=:,;&|<>()'\"@"

const char *redirect_inner_path(const project *sides, const char *real_path) {
    for (guint i = 0; real_path != NULL && i < sides->origins->len; i++) {
        const char *inner = checkout_path_below(real_path, sides->origins->pdata[i]);
        if (inner != NULL)
            return side_files_is_installed(real_path, sides->origins->pdata[i]) ? NULL : inner;
    }
    return NULL;
}

GStrv redirect_environment(const project *sides, side_index side, GStrv environment) {
    const char *const lists[] = {"PATH",     "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH",
                                 "PERL5LIB", "RUBYLIB",         "CLASSPATH"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const char *value = g_environ_getenv(environment, lists[i]);
        if (value == NULL)
            continue;
        g_auto(GStrv) entries = g_strsplit(value, ":", -1);
        for (char **entry = entries; *entry != NULL; entry++) {
            g_autofree char *real = **entry == '/' ? realpath(*entry, NULL) : NULL;
            /* A build may be about to make it. */
            const char *inner = redirect_inner_path(sides, real != NULL ? real : *entry);
            if (inner == NULL)
                continue;
            g_autofree char *own = g_build_filename(sides->roots[side], inner, NULL);
            g_autofree char *shared = *entry;
            *entry = g_strconcat(own, ":", shared, NULL);
        }
        g_autofree char *joined = g_strjoinv(":", entries);
        environment = g_environ_setenv(environment, lists[i], joined, true);
    }
    return environment;
}

static bool is_each_sides_own(const project *sides, const char *inner) {
    g_autofree char *old = g_build_filename(sides->roots[SIDE_OLD], inner, NULL);
    g_autofree char *new = g_build_filename(sides->roots[SIDE_NEW], inner, NULL);
    if (g_file_test(old, G_FILE_TEST_IS_REGULAR) && g_file_test(new, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!g_file_test(old, G_FILE_TEST_IS_DIR) || !g_file_test(new, G_FILE_TEST_IS_DIR))
        return false;
    for (guint i = 0; i < sides->changed->len; i++)
        if (*inner == '\0' || checkout_path_below(sides->changed->pdata[i], inner) != NULL)
            return true;
    return false;
}

/* Adds the longest path that `text` starts with, and returns its length; 0 if it is not ours. */
static size_t add_own_path(const project *sides, side_index side, const char *text, GString *word) {
    for (size_t length = strnlen(text, PATH_MAX); length > 1; length--) {
        if (strchr(AROUND_PATHS, text[length]) == NULL)
            continue;
        g_autofree char *path = g_strndup(text, length);
        g_autofree char *real = realpath(path, NULL);
        /* What a build has made may be in the sides alone. */
        const char *inner = redirect_inner_path(sides, real != NULL ? real : path);
        if (inner != NULL && is_each_sides_own(sides, inner)) {
            g_string_append_printf(word, "%s%s%s", sides->roots[side], *inner != '\0' ? "/" : "",
                                   inner);
            return length;
        }
        if (real != NULL)
            break;
    }
    return 0;
}

static char *redirect_word(const project *sides, side_index side, const char *text) {
    GString *word = g_string_new(NULL);
    for (const char *at = text; *at != '\0';) {
        bool starts_path = *at == '/' && (at == text || strchr(AROUND_PATHS, at[-1]) != NULL);
        size_t length = starts_path ? add_own_path(sides, side, at, word) : 0;
        if (length == 0)
            g_string_append_c(word, *at);
        at += MAX(length, 1);
    }
    return g_string_free(word, false);
}

GStrv redirect_words(const project *sides, side_index side, const char *const *words) {
    GStrv own = g_new0(char *, g_strv_length((GStrv)words) + 1);
    for (guint i = 0; words[i] != NULL; i++)
        own[i] = redirect_word(sides, side, words[i]);
    return own;
}
