#include "secrets.h"

#include "shell_text.h"
#include "tuning_variables.h"

#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define MARK "hidden-([0-9a-f]{4})-[0-9a-f]{8}"

/* The rules see a command as one text, with this byte before each word. */
#define GAP "\x1f"
/* The start of a word that is no command line itself, so that a value in it runs to its end. */
#define WORD "(?<!-c|-[el]c|--load|--ready|--build|--program)" GAP
#define REST "[^" GAP "]+"
#define SPACE "[ \\t" GAP "]+"
#define VALUE "(?:\"\\K[^\"\\n" GAP "]+|'\\K[^'\\n" GAP "]+|\\K[^\\s&;'\"" GAP "]+)"
/* The name of an option, variable, header or member that holds a credential. An arm's own
 * variables are part of its name. */
#define NAME                                                                                       \
    "(?<![\\w.-])(?!env\\.|--no-|key\\b)(?=[\\w.-]{2,64}(?![\\w.-]))"                              \
    "(?i:[\\w.-]*(?:passw(?:or)?d|passphrase|secret|credential)[\\w.-]*|"                          \
    "[\\w.-]*(?:token|authorization|cookie|(?:api|access|private|license)key|pwd|session[_-]?id|"  \
    "(?:db|admin|root|user|store|key)pass|(?-i:(?<=[a-z])(?:Key|Pass|Auth))|"                      \
    "(?<![a-z])(?:key|pass|pw|auth|creds?|sig|signature|dsn|bearer|jwt|pat))\\d*)"
#define OPTION_P "[ " GAP "]-p[ " GAP "]?"

/* Each matches a credential and nothing else, by means of \K. */
static const char *const credential_rules[] = {
    WORD "-*" NAME "(?:=|: *)\\K" REST,
    GAP "(?=-)" NAME GAP "(?!--)\\K" REST,
    "(?i:authorization[\"']?[:=] *[\"']?\\w+|\\bbearer) +" VALUE,
    NAME "[\"']?(?:=|: *)(?!=)" VALUE,
    "[?&]key=" VALUE,
    /* Also as Python prints a list of arguments. */
    "(?=-)" NAME "(?:[\"'],)? +(?!['\"]?--)" VALUE,
    "(?<![\\w.%+-])[\\w.%+-]*:(?!//|\\d+/)\\K[^\\s" GAP "]{1,256}(?=@[\\w\\[/])",
    "://\\K[^\\s/:@" GAP "]{12,}(?=@)",
    "[ " GAP "](?:-[uU]|--(?:proxy-)?user=?)[ " GAP "]*['\"]?[\\w.@-]*:\\K[^\\s'\"" GAP "]+",
    "\\b(?:mysql|maria|mongo|sshpass|login)[^\\n;|]{0,256}?" OPTION_P "(?!-)" VALUE,
    /* To other programs, -p is as often a port, a path or a plug-in. */
    "[ " GAP "](?:-[uU]|--user(?:name)?=?)[ " GAP "]*[\\w@-]+" OPTION_P "(?!-|\\d{1,5}\\b)" VALUE,
    OPTION_P
    "\\K(?!-|py)(?=[\\w-]*[A-Za-z])(?=[a-z_-]*[0-9A-Z!@#%^*])[\\w!@#%^*+-]{6,}(?![^\\s'\"" GAP "])",
    "://(?:hooks\\.[\\w.-]+|[\\w./-]+/api/webhooks)/" VALUE,
    "\\b(?:redis-[^\\n;|]{0,256}?[ " GAP "]-a|(?:ab|hey)\\b[^\\n;|]{0,256}?[ " GAP
    "]-[AaP])" SPACE VALUE,
    /* The arguments of a child that failed, in Python's traceback. */
    "Command '(?:\\['[^'\\n]*', \\K.+(?=\\]' )|[^\\s\\[]+ \\K.+(?=' (?:returned|timed|died)))",
    /* Tokens that say what they are, and words that are plainly random. */
    "\\b(?:gh[opsur]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_]|hf_|pypi-|AKIA|ASIA|AIza|eyJ)"
    "(?=[\\w.-]*[0-9A-Z])[\\w.-]{16,}",
    "(?<![\\w/.+-])(?=\\w*[a-z])(?=\\w*[A-Z])(?=(?:[A-Za-z]*\\d){3})[A-Za-z0-9]{20,}(?![\\w/.-])",
};

/* Each matches what a command assigns to the variable that its first group names. */
static const char *const assignment_rules[] = {
    WORD "([A-Z_][A-Z0-9_]*=)\\K" REST,
    "(?<![\\w.:-])([A-Z_][A-Z0-9_]*=)" VALUE,
    "(?:\\b(?:env|export)(?:" SPACE "-\\S*?)*|\\G)" SPACE "(\\w+=)" VALUE,
};

/* Shorter values turn up in any text by chance. */
enum { SHORTEST_CREDENTIAL = 4, SHORTEST_VALUE = 8, KEY_BYTES = 32 };
enum { DEEPEST_COMMAND = 3 };

typedef struct knowledge {
    GRegex *credentials[G_N_ELEMENTS(credential_rules)];
    GRegex *assignments[G_N_ELEMENTS(assignment_rules)];
    /* Sets of values: all that a program may not repeat, and among them the credentials that we
     * were given, which are the same in every round. */
    GHashTable *values, *credential_values;
} knowledge;

G_LOCK_DEFINE_STATIC(knowledge);

/* Where the cache cannot be written to, the key lasts for this run. */
static gpointer load_key(G_GNUC_UNUSED gpointer unused) {
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "objbench", NULL);
    g_autofree char *path = g_build_filename(folder, "hiding-key", NULL);
    char *key = NULL;
    gsize length = 0;
    if (g_file_get_contents(path, &key, &length, NULL) && length == KEY_BYTES)
        return key;
    key = g_realloc(key, KEY_BYTES);
    if (getentropy(key, KEY_BYTES) != 0)
        g_error("the kernel gives no random bytes");
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, key, KEY_BYTES, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    return key;
}

static char *mark_of(const char *value) {
    static GOnce once = G_ONCE_INIT;
    const guchar *key = g_once(&once, load_key, NULL);
    g_autofree char *name = g_compute_checksum_for_data(G_CHECKSUM_SHA256, key, KEY_BYTES);
    g_autofree char *digest =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, key, KEY_BYTES, value, -1);
    return g_strdup_printf("hidden-%.4s-%.8s", name, digest);
}

/* Not yet hidden, and more than the name of a variable for a shell to expand. */
static bool needs_hiding(const char *value) {
    return !g_regex_match_simple("^(?:" MARK "|\\$\\{?[A-Z_]+\\}?)\\z", value, G_REGEX_RAW, 0);
}

static bool is_path(const char *value) {
    g_autofree char *first = g_strndup(value, strcspn(value, ":"));
    return g_path_is_absolute(first) && g_file_test(first, G_FILE_TEST_EXISTS);
}

typedef enum { PLAIN_VALUE, CHILDS_CREDENTIAL, OUR_CREDENTIAL } value_kind;

static void remember(knowledge *known, const char *value, value_kind kind) {
    if (strlen(value) < (kind == PLAIN_VALUE ? SHORTEST_VALUE : SHORTEST_CREDENTIAL) ||
        is_path(value) ||
        g_regex_match_simple("^(true|false|none)\\z", value, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return;
    g_hash_table_add(known->values, g_strdup(value));
    if (kind == OUR_CREDENTIAL)
        g_hash_table_add(known->credential_values, g_strdup(value));
}

static void learn_credentials(knowledge *known, const char *text, value_kind kind) {
    for (size_t i = 0; i < G_N_ELEMENTS(credential_rules); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(known->credentials[i], text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *value = g_match_info_fetch(match, 0);
            if (needs_hiding(value))
                remember(known, value, kind);
        }
    }
}

static knowledge *lock_knowledge(void) {
    static knowledge known;
    G_LOCK(knowledge);
    if (known.values != NULL)
        return &known;
    for (size_t i = 0; i < G_N_ELEMENTS(credential_rules); i++)
        known.credentials[i] = g_regex_new(credential_rules[i], G_REGEX_RAW, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(assignment_rules); i++)
        known.assignments[i] = g_regex_new(assignment_rules[i], G_REGEX_RAW, 0, NULL);
    known.values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    known.credential_values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **entry = environ; *entry != NULL; entry++) {
        const char *equals = strchr(*entry, '=');
        if (equals == NULL || variable_may_tune_allocator(*entry) || is_path(equals + 1))
            continue;
        /* These are options of ours, which a compiler's complaint must be able to name. */
        if (!g_str_has_prefix(*entry, "OBJBENCH_C"))
            remember(&known, equals + 1, PLAIN_VALUE);
        g_autofree char *word = g_strconcat(GAP, *entry, NULL);
        learn_credentials(&known, word, OUR_CREDENTIAL);
    }
    return &known;
}

static void unlock_knowledge(G_GNUC_UNUSED knowledge *known) {
    G_UNLOCK(knowledge);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(knowledge, unlock_knowledge)

static gboolean hide_match(const GMatchInfo *match, GString *into, gpointer known) {
    g_autofree char *value = g_match_info_fetch(match, 0), *name = g_match_info_fetch(match, 1);
    bool hides = needs_hiding(value) && (name == NULL || !variable_may_tune_allocator(name));
    g_autofree char *mark = hides ? mark_of(value) : NULL;
    g_string_append(into, hides ? mark : value);
    if (hides)
        remember(known, value, PLAIN_VALUE);
    return false;
}

/* A text that is too much for a rule is hidden whole. */
static void hide_matches(knowledge *known, GRegex *const *rules, size_t count, GString *text) {
    for (size_t i = 0; i < count; i++) {
        g_autofree char *hidden =
            g_regex_replace_eval(rules[i], text->str, -1, 0, 0, hide_match, known, NULL);
        if (hidden == NULL)
            hidden = mark_of(text->str);
        g_string_assign(text, hidden);
    }
}

static int longest_first(const void *first, const void *second) {
    return (int)strlen(second) - (int)strlen(first);
}

typedef char *marker(const char *value);

/* At the start of a word, or after the letter of an option. */
static bool may_start_value(const GString *text, const char *at) {
    return at == text->str || !g_ascii_isalnum(at[-1]) || (at - text->str >= 2 && at[-2] == '-');
}

/* A short value is left where it is only a part of a word. */
static void hide_value(const char *value, marker *mark_for, GString *text) {
    size_t length = strlen(value);
    const char *done = text->str, *end = text->str + text->len;
    g_autofree char *mark = NULL;
    g_autoptr(GString) hidden = g_string_new(NULL);
    for (const char *at = done; (at = memmem(at, (size_t)(end - at), value, length)) != NULL;
         at += length) {
        if (length < SHORTEST_VALUE && (g_ascii_isalnum(at[length]) || !may_start_value(text, at)))
            continue;
        mark = mark != NULL ? mark : mark_for(value);
        g_string_append(g_string_append_len(hidden, done, at - done), mark);
        done = at + length;
    }
    if (mark == NULL)
        return;
    g_string_append_len(hidden, done, end - done);
    g_string_append_len(g_string_truncate(text, 0), hidden->str, (gssize)hidden->len);
}

static void hide_values(GHashTable *values, marker *mark_for, GString *text) {
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(values), longest_first);
    for (const GList *each = sorted; each != NULL; each = each->next)
        hide_value(each->data, mark_for, text);
}

static GString *joined(const char *const *words) {
    GString *text = g_string_new(NULL);
    for (; *words != NULL; words++) {
        g_autofree char *word = g_strdelimit(g_strdup(*words), GAP, ' ');
        g_string_append(g_string_append(text, GAP), word);
    }
    return text;
}

/* A word may be a command line itself, whose quotes would keep the rules from seeing its words. */
static void learn_command(knowledge *known, const char *const *words, value_kind kind, int depth) {
    g_autoptr(GString) text = joined(words);
    learn_credentials(known, text->str, kind);
    for (; depth < DEEPEST_COMMAND && *words != NULL; words++) {
        g_auto(GStrv) inner = NULL;
        if (strpbrk(*words, "'\"\\") == NULL || !g_shell_parse_argv(*words, NULL, &inner, NULL))
            continue;
        for (char **word = inner; *word != NULL; word++)
            if (g_str_has_suffix(*word, ";"))
                (*word)[strlen(*word) - 1] = '\0';
        learn_command(known, (const char *const *)inner, kind, depth + 1);
    }
}

char *secrets_command(const char *const *words) {
    g_autoptr(knowledge) known = lock_knowledge();
    g_autoptr(GString) text = joined(words);
    learn_command(known, words, OUR_CREDENTIAL, 0);
    hide_matches(known, known->assignments, G_N_ELEMENTS(assignment_rules), text);
    hide_values(known->credential_values, mark_of, text);
    hide_matches(known, known->credentials, G_N_ELEMENTS(credential_rules), text);
    g_auto(GStrv) hidden = g_strsplit(text->str + (*text->str == *GAP), GAP, -1);
    return shell_command((const char *const *)hidden);
}

/* A word that names code: a file that an interpreter runs, or Python's module. */
static char *code_named_by(const char *const *words) {
    for (const char *const *word = words + 1; *word != NULL; word++) {
        if (g_str_equal(*word, "-c"))
            return g_strdup(*word);
        if (g_str_equal(*word, "-m") && word[1] != NULL && strstr(words[0], "python") != NULL)
            return g_strconcat("-m ", word[1], NULL);
        if (**word == '-')
            continue;
        bool is_script =
            g_regex_match_simple("^[\\w./-]+\\.(py|sh|js|rb|pl)\\z", *word, G_REGEX_RAW, 0) ||
            is_path(*word);
        return is_script ? g_path_get_basename(*word) : NULL;
    }
    return NULL;
}

char *secrets_process(const char *const *words) {
    if (words[0] == NULL)
        return g_strdup("");
    g_autoptr(knowledge) known = lock_knowledge();
    learn_command(known, words, CHILDS_CREDENTIAL, 0);
    /* A process that sets its own title may put all its arguments in the first word. */
    g_autofree char *first =
        is_path(words[0]) ? g_strdup(words[0]) : g_strndup(words[0], strcspn(words[0], " "));
    g_autofree char *name = g_path_get_basename(first), *code = code_named_by(words);
    GString *text = g_string_new(name);
    if (code != NULL)
        g_string_append_printf(text, " %s", code);
    hide_values(known->credential_values, mark_of, text);
    return g_string_free(text, false);
}

char *secrets_variable(const char *entry) {
    const char *equals = strchr(entry, '=');
    if (equals == NULL || variable_may_tune_allocator(entry) || !needs_hiding(equals + 1))
        return g_strdup(entry);
    g_autofree char *mark = mark_of(equals + 1);
    return g_strdup_printf("%.*s=%s", (int)(equals - entry), entry, mark);
}

char *secrets_text(const char *text) {
    g_autoptr(knowledge) known = lock_knowledge();
    GString *hidden = g_string_new(text);
    hide_values(known->values, mark_of, hidden);
    hide_matches(known, known->credentials, G_N_ELEMENTS(credential_rules), hidden);
    return g_string_free(hidden, false);
}

GBytes *secrets_output(GBytes *output) {
    g_autoptr(knowledge) known = lock_knowledge();
    GString *hidden =
        g_string_new_len(g_bytes_get_data(output, NULL), (gssize)g_bytes_get_size(output));
    hide_values(known->values, mark_of, hidden);
    return g_string_free_to_bytes(hidden);
}

static char *no_mark(G_GNUC_UNUSED const char *value) {
    return g_strdup("");
}

void secrets_remove(GString *output) {
    g_autoptr(knowledge) known = lock_knowledge();
    hide_values(known->credential_values, no_mark, output);
}

secrets_likeness secrets_compare(const char *first, const char *second) {
    if (g_str_equal(first, second))
        return SECRETS_SAME;
    /* The plain pieces, with the name of a key between each two. */
    g_auto(GStrv) a = g_regex_split_simple(MARK, first, G_REGEX_RAW, 0);
    g_auto(GStrv) b = g_regex_split_simple(MARK, second, G_REGEX_RAW, 0);
    guint count = g_strv_length(a);
    bool is_alike = count == g_strv_length(b) && count > 1 && !g_str_equal(a[1], b[1]);
    for (guint i = 0; is_alike && i < count; i += 2)
        is_alike = g_str_equal(a[i], b[i]);
    return is_alike ? SECRETS_UNRESOLVED : SECRETS_DIFFERENT;
}
