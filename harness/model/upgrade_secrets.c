#include "upgrade_secrets.h"

#include "secrets.h"
#include "shell_text.h"

typedef char *hider(const char *text);

static char *hidden_command(const char *line) {
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        return g_strdup(line);
    g_autofree char *plain = shell_command((const char *const *)words);
    g_autofree char *hidden = secrets_command((const char *const *)words);
    return g_strdup(g_str_equal(plain, hidden) ? line : hidden);
}

static char *hidden_process(const char *line) {
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    return secrets_process((const char *const *)words);
}

static char *hidden_variables(const char *all) {
    g_auto(GStrv) entries = g_regex_split_simple(" (?=\\w+=)", all, G_REGEX_RAW, 0);
    for (char **entry = entries; *entry != NULL; entry++) {
        g_autofree char *plain = *entry;
        *entry = g_str_has_prefix(plain, "LD_") ? secrets_variable(plain) : secrets_text(plain);
    }
    return g_strjoinv(" ", entries);
}

/* The pattern's three groups are what comes before, what to hide, and what comes after. */
static char *hidden_within(const char *text, const char *pattern, hider *hide) {
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOTALL, 0);
    if (g_strv_length(parts) < 4)
        return g_strdup(text);
    g_autofree char *plain = parts[2];
    parts[2] = hide(plain);
    return g_strjoinv("", parts);
}

static char *hidden_clock(const char *text) {
    return hidden_within(text, "(`)(.+)(`)", hidden_command);
}

static char *hidden_leftover(const char *text) {
    return hidden_within(text, "(`)(.+)(` (?:behind|was still working))", hidden_process);
}

/* Of a text, or each in a list. Tells whether any changed. */
static bool hide_in(json_object *value, hider *hide) {
    bool changed = false;
    for (size_t i = 0; i < json_length(value); i++)
        changed |= hide_in(json_object_array_get_idx(value, i), hide);
    if (!json_object_is_type(value, json_type_string))
        return changed;
    g_autofree char *hidden = hide(json_object_get_string(value));
    return !g_str_equal(hidden, json_object_get_string(value)) &&
           json_object_set_string(value, hidden);
}

/* Which hider suits the member `key` of `object`, if any. */
typedef hider *chooser(json_object *object, const char *key);

static hider *for_commands(json_object *object, const char *key) {
    /* A fact of the verdicts is a key of the context, on both sides. */
    if (g_str_equal(key, "old") || g_str_equal(key, "new"))
        key = json_member_text_or_empty(object, "key");
    if (g_str_equal(key, "command") && json_object_object_get(object, "pid") != NULL)
        return hidden_process;
    if (g_strv_contains((const char *[]){"command", "program", "ready", "load", NULL}, key))
        return hidden_command;
    /* An arm has a member of that name too, which is its line to deploy. */
    if (g_str_equal(key, "environment") && (json_member_text(object, "objbench_version") != NULL ||
                                            json_member_text(object, "key") != NULL))
        return hidden_variables;
    if (g_str_equal(key, "clock"))
        return hidden_clock;
    return g_str_equal(key, "warnings") ? hidden_leftover : NULL;
}

static hider *for_sentences(G_GNUC_UNUSED json_object *object, const char *key) {
    static const char *const sentences[] = {"warnings", "notes",      "error",
                                            "reason",   "not_judged", NULL};
    return g_strv_contains(sentences, key) ? secrets_text : NULL;
}

static bool hide_all(json_object *value, chooser *choose) {
    bool changed = false;
    for (size_t i = 0; i < json_length(value); i++)
        changed |= hide_all(json_object_array_get_idx(value, i), choose);
    if (!json_object_is_type(value, json_type_object))
        return changed;
    json_object_object_foreach (value, key, member) {
        hider *hide = choose(value, key);
        changed |= hide != NULL ? hide_in(member, hide) : hide_all(member, choose);
    }
    return changed;
}

/* Sentences may repeat what the commands held, which is known only once those are hidden. */
void upgrade_secrets(json_object *root) {
    if (hide_all(root, for_commands))
        (void)hide_all(root, for_sentences);
}
