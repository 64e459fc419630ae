#include "settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool oc_backend_fail(oc_backend_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

/* Zero when the text after the digits is no unit. */
static int64_t unit_of(const char *suffix) {
    static const char letters[] = "KMG";
    if (*suffix == '\0')
        return 1;
    const char *letter = strchr(letters, toupper((unsigned char)*suffix));
    if (letter == NULL || (suffix[1] != '\0' && strcasecmp(suffix + 1, "iB") != 0))
        return 0;
    return INT64_C(1) << (10 * (letter - letters + 1));
}

bool oc_backend_parse_number(const char *name, const char *text, int64_t least, int64_t most,
                             int64_t *number, oc_backend_error *error) {
    char *suffix;
    errno = 0;
    int64_t digits = strtoll(text, &suffix, 10);
    int64_t unit = unit_of(suffix);
    if (suffix == text || unit == 0)
        return oc_backend_fail(error, "%s takes a whole number, such as 64 or 4M, not '%s'", name,
                               text);
    int64_t value;
    if (errno != 0 || __builtin_mul_overflow(digits, unit, &value) || value < least || value > most)
        return oc_backend_fail(error, "%s must be from %" PRId64 " to %" PRId64 ", not %s", name,
                               least, most, text);
    *number = value;
    return true;
}

bool oc_backend_parse_switch(const char *name, const char *text, bool *on,
                             oc_backend_error *error) {
    static const char *const words[] = {"off", "on", "false", "true", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *on = i % 2 == 1;
            return true;
        }
    }
    return oc_backend_fail(error, "%s takes on or off, not '%s'", name, text);
}

int oc_backend_find_setting(const oc_backend_setting *settings, const char *name,
                            oc_backend_error *error) {
    for (int i = 0; settings[i].name != NULL; i++)
        if (strcmp(settings[i].name, name) == 0)
            return i;
    oc_backend_fail(error, "unknown setting '%s'", name);
    return -1;
}

bool oc_backend_check_read_back(const char *name, int64_t wanted, int64_t found,
                                oc_backend_error *error) {
    return wanted == found ||
           oc_backend_fail(error, "%s was set to %" PRId64 " but reads back as %" PRId64, name,
                           wanted, found);
}

static bool export_text(const char *variable, const char *text, oc_backend_error *error) {
    return setenv(variable, text, 1) == 0 ||
           oc_backend_fail(error, "cannot set %s: %s", variable, strerror(errno));
}

bool oc_backend_export_number(const char *variable, int64_t number, oc_backend_error *error) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    return export_text(variable, text, error);
}

bool oc_backend_export_item(const char *variable, char separator, const char *item,
                            oc_backend_error *error) {
    const char *earlier = getenv(variable);
    if (earlier == NULL || *earlier == '\0')
        return export_text(variable, item, error);
    char *list;
    if (asprintf(&list, "%s%c%s", earlier, separator, item) < 0)
        return oc_backend_fail(error, "cannot set %s: out of memory", variable);
    bool exported = export_text(variable, list, error);
    free(list);
    return exported;
}
