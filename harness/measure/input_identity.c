#include "input_identity.h"

#include "context.h"
#include "script.h"
#include "secrets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGEST_DIGITS = 16 };

static void add_bytes(GChecksum *sum, FILE *file) {
    guchar piece[1 << 16];
    while (!feof(file) && !ferror(file))
        g_checksum_update(sum, piece, (gssize)fread(piece, 1, sizeof piece, file));
}

/* The length of the string literal that starts here, which ends with its line at the latest. */
static size_t quoted_length(const char *text) {
    size_t length = 1;
    while (text[length] != '\0' && text[length] != text[0])
        length += text[length] == '\\' && text[length + 1] != '\0' ? 2 : 1;
    return length + (text[length] != '\0');
}

/* Leaves out what changes no key: a byte order mark, spacing, comments and the choice of quote. */
static void add_keys(GChecksum *sum, FILE *file) {
    g_autoptr(GString) key = g_string_new(NULL);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) >= 0) {
        g_string_truncate(key, 0);
        const char *at = line + (g_str_has_prefix(line, "\xef\xbb\xbf") ? 3 : 0);
        while (*at != '\0') {
            bool is_quote = *at == '"' || *at == '\'';
            size_t length = is_quote ? quoted_length(at) : *at == '#' ? strcspn(at, "\r\n") : 1;
            if (is_quote || (*at != '#' && !g_ascii_isspace(*at)))
                g_string_append_len(key, at, (gssize)length);
            if (is_quote)
                key->str[key->len - length] = key->str[key->len - 1] = '\'';
            at += length;
        }
        if (key->len > 0)
            g_checksum_update(sum, (const guchar *)key->str, (gssize)key->len + 1);
    }
    free(line);
}

static char *digest_of(const job *work) {
    FILE *file = fopen(work->input, "rbe");
    if (file == NULL)
        return NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    (work->workload->reads_keys ? add_keys : add_bytes)(sum, file);
    bool whole = !ferror(file);
    fclose(file);
    return whole ? g_strndup(g_checksum_get_string(sum), DIGEST_DIGITS) : NULL;
}

const char *input_digest(const job *work) {
    static GHashTable *by_path;
    if (work->input == NULL)
        return NULL;
    if (by_path == NULL)
        by_path = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(by_path, work->input))
        g_hash_table_insert(by_path, g_strdup(work->input), digest_of(work));
    return g_hash_table_lookup(by_path, work->input);
}

void inputs_describe(const GPtrArray *jobs, results_run *run) {
    for (guint i = 0; i < jobs->len; i++) {
        const job *work = jobs->pdata[i];
        if (work->input == NULL)
            continue;
        g_autofree char *group = results_group_of(work->name);
        g_autofree char *key = g_strconcat(CONTEXT_INPUT_PREFIX,
                                           work->workload->reads_keys ? group : work->name, NULL);
        bool has_arguments = work->script != NULL && work->script->words[1] != NULL;
        g_autofree char *arguments =
            has_arguments ? secrets_command((const char *const *)work->script->words + 1) : NULL;
        g_autofree char *identity = g_strjoin(" ", input_digest(work), arguments, NULL);
        results_set_context(run, key, identity);
    }
}
