#include "arm_spec.h"

#include "errors.h"

#include <string.h>

#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

void arm_spec_clear(arm_spec *self) {
    g_free(self->base);
    g_free(self->backend);
    g_free(self->allocator);
    g_free(self->malloc);
    g_clear_pointer(&self->settings, g_ptr_array_unref);
    g_clear_pointer(&self->variables, g_ptr_array_unref);
    *self = (arm_spec){0};
}

static GPtrArray *extended(GPtrArray *list, const GPtrArray *more) {
    for (guint i = 0; i < more->len; i++)
        named_texts_add(list, named_text_at(more, i)->name, named_text_at(more, i)->text);
    return list;
}

void arm_spec_copy(arm_spec *self, const arm_spec *from) {
    arm_spec copy = {.base = g_strdup(from->base),
                     .backend = g_strdup(from->backend),
                     .allocator = g_strdup(from->allocator),
                     .malloc = g_strdup(from->malloc),
                     .settings = extended(named_texts_new(), from->settings),
                     .variables = extended(named_texts_new(), from->variables),
                     .is_interpreter = from->is_interpreter,
                     .traits = from->traits};
    arm_spec_clear(self);
    *self = copy;
}

static const char *past_spaces(const char *text) {
    return text + strspn(text, " \t");
}

static bool is_quote(char letter) {
    return letter == '"' || letter == '\'';
}

/* What GLIBC_TUNABLES lists looks like settings, but no setting starts as its items do. */
static bool starts_setting(const char *text) {
    text = past_spaces(text);
    size_t length = strspn(text, NAME_LETTERS ".");
    return length > 0 && *past_spaces(text + length) == '=' && !g_str_has_prefix(text, "glibc.");
}

/* An item of MALLOC_CONF, such as narenas:1, is no arm, and nor is name=value. */
static bool starts_arm(const char *text) {
    const char *end = text + strcspn(text, ":,=");
    return *end == ':' ? starts_setting(end + 1) : *end != '=';
}

/* The end of the setting at `text`. A variable's value goes on through quotes, and through each
 * colon or comma that no setting or arm follows. A comma ends nothing unless `in_list`. */
static const char *setting_end(const char *text, bool in_list) {
    const char *at = text + strcspn(text, in_list ? ":,=" : ":=");
    if (*at != '=' || !g_str_has_prefix(past_spaces(text), ARM_VARIABLE_PREFIX))
        return at + strcspn(at, in_list ? ":," : ":");
    at = past_spaces(at + 1);
    if (is_quote(*at)) {
        const char *closing = strchr(at + 1, *at);
        return closing != NULL ? closing + strcspn(closing, in_list ? ":," : ":") : strchr(at, 0);
    }
    while (*at != '\0' && !(*at == ':' && starts_setting(at + 1)) &&
           !(*at == ',' && in_list && starts_arm(at + 1)))
        at++;
    return at;
}

GStrv arm_list_split(const char *list) {
    g_autoptr(GStrvBuilder) arms = g_strv_builder_new();
    while (*list != '\0') {
        const char *end = list + strcspn(list, ":,");
        while (*end == ':')
            end = setting_end(end + 1, true);
        g_autofree char *text = g_strndup(list, (gsize)(end - list));
        if (*g_strstrip(text) != '\0')
            g_strv_builder_add(arms, text);
        list = end + (*end == ',');
    }
    return g_strv_builder_end(arms);
}

static bool add_variable(arm_spec *self, const char *name, char *value, GError **error) {
    if (*name == '\0' || g_ascii_isdigit(*name) || name[strspn(name, NAME_LETTERS)] != '\0')
        return fail_input(error, "'%s' is no name for an environment variable", name);
    if (is_quote(*value)) {
        char *closing = strchr(value + 1, *value);
        if (closing == NULL || closing[1] != '\0')
            return fail_input(error, "the value of %s must end with its closing quote", name);
        *closing = '\0';
        value++;
    }
    named_texts_add(self->variables, name, value);
    return true;
}

static bool add_setting(arm_spec *self, const char *text, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    bool is_pair = g_strv_length(parts) == 2 && *g_strstrip(parts[0]) != '\0';
    if (is_pair && g_str_has_prefix(parts[0], ARM_VARIABLE_PREFIX))
        return add_variable(self, parts[0] + strlen(ARM_VARIABLE_PREFIX), g_strstrip(parts[1]),
                            error);
    if (!is_pair || *g_strstrip(parts[1]) == '\0')
        return fail_input(error, "write a setting as name=value, not '%s'", text);
    named_texts_add(self->settings, parts[0], parts[1]);
    return true;
}

static bool add_settings(arm_spec *self, const char *text, GError **error) {
    while (*text != '\0') {
        const char *end = setting_end(text, false);
        g_autofree char *setting = g_strndup(text, (gsize)(end - text));
        if (!add_setting(self, setting, error))
            return false;
        text = end + (*end == ':');
    }
    return true;
}

bool arm_spec_parse(arm_spec *self, const char *text, GError **error) {
    size_t length = strcspn(text, ":");
    arm_spec_clear(self);
    self->base = g_strndup(text, length);
    self->settings = named_texts_new();
    self->variables = named_texts_new();
    if (g_str_has_suffix(self->base, ARM_NO_FREELIST)) {
        self->base[length - strlen(ARM_NO_FREELIST)] = '\0';
        named_texts_add(self->settings, "freelists", "off");
    }
    return text[length] == '\0' || add_settings(self, text + length + 1, error);
}

bool arm_spec_add_preset(arm_spec *self, const char *settings, GError **error) {
    g_autoptr(GPtrArray) typed = self->settings;
    self->settings = named_texts_new();
    bool added = add_settings(self, settings, error);
    extended(self->settings, typed);
    return added;
}

const char *arm_spec_setting(const arm_spec *self, const char *name) {
    return named_texts_last(self->settings, name);
}

bool arm_spec_has_freelists(const arm_spec *self) {
    return g_strcmp0(arm_spec_setting(self, "freelists"), "off") != 0;
}

void arm_spec_name_allocators(arm_spec *self) {
    const char *own = strcmp(self->backend, "preload") == 0 ? self->base : self->backend;
    const char *beneath = arm_spec_setting(self, ARM_BENEATH);
    const char *malloc = self->traits & ARM_OVER_MALLOC ? "glibc" : own;
    malloc = beneath != NULL ? beneath : malloc;
    if (self->is_interpreter) {
        own = arm_spec_setting(self, "pythonmalloc");
        if (own == NULL)
            own = self->traits & ARM_HAS_ARENAS ? "pymalloc" : "mimalloc";
        else if (strcmp(own, "malloc") == 0)
            own = malloc;
    }
    g_free(self->allocator);
    g_free(self->malloc);
    self->allocator = g_strdup(own);
    self->malloc = g_strdup(malloc);
}

void arm_spec_of_name(arm_spec *self, const char *name) {
    /* Another tool's results may name an arm anything. */
    (void)arm_spec_parse(self, name, NULL);
    self->backend = g_strdup(self->base);
    self->traits = ARM_UNKNOWN_TRAITS;
    arm_spec_name_allocators(self);
}

static bool all_in(const GPtrArray *list, const GPtrArray *other, const char *apart) {
    for (guint i = 0; i < list->len; i++) {
        const char *name = named_text_at(list, i)->name;
        if (g_strcmp0(name, apart) != 0 &&
            g_strcmp0(named_texts_last(list, name), named_texts_last(other, name)) != 0)
            return false;
    }
    return true;
}

bool arm_spec_same_but(const arm_spec *a, const arm_spec *b, const char *apart) {
    return strcmp(a->base, b->base) == 0 && all_in(a->settings, b->settings, apart) &&
           all_in(b->settings, a->settings, apart) && all_in(a->variables, b->variables, NULL) &&
           all_in(b->variables, a->variables, NULL);
}

static void append_setting(GString *text, const char *prefix, const char *name, const char *value) {
    const char *quote = strpbrk(value, ":,") == NULL ? "" : strchr(value, '"') ? "'" : "\"";
    g_string_append_printf(text, "%s%s%s=%s%s%s", text->len > 0 ? ":" : "", prefix, name, quote,
                           value, quote);
}

char *arm_spec_settings_text(const arm_spec *self) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < self->settings->len; i++)
        append_setting(text, "", named_text_at(self->settings, i)->name,
                       named_text_at(self->settings, i)->text);
    for (guint i = 0; i < self->variables->len; i++)
        append_setting(text, ARM_VARIABLE_PREFIX, named_text_at(self->variables, i)->name,
                       named_text_at(self->variables, i)->text);
    return g_string_free(text, text->len == 0);
}

char *arm_name_with(const char *name, const char *setting, const char *value) {
    GString *text = g_string_new(name);
    append_setting(text, "", setting, value);
    return g_string_free(text, false);
}
