#include "pinned_packages.h"

#include <string.h>

#define MANIFEST                                                                                      \
    "^(?!docs?/).*((requirements|constraints).*\\.(txt|in)|\\.lock|pylock.*\\.toml|pyproject\\.toml|" \
    "setup\\.(py|cfg)|environment.*\\.ya?ml|Pipfile)$"
/* Each gives a name and a release. A range may hold what is installed, so it is no pin. */
#define NAME "([a-z][\\w.-]*+)"
#define RELEASE "(\\d[\\w.+!]*+)(?!\\*)"
#define REQUIREMENT NAME "[ \\t]*+(?:\\[[^\\]\\n]*+\\])?[ \\t(]*+=++[ \\t\"=]*+" RELEASE
#define ARCHIVE "([a-z][\\w.-]{0,99}?)-(\\d[\\w.+!]{0,99}?)(?:-[\\w.-]++(?<=\\.whl)|\\.tar\\.gz)"
#define PIPENV_ENTRY NAME "\": \\{[^{}]*?\"version\": \"==" RELEASE
#define PIN "(?<![\\w.-])(?|" REQUIREMENT "|" ARCHIVE "|" PIPENV_ENTRY ")"
#define PACKAGES "-packages/"
#define METADATA ".dist-info"

static GHashTable *set_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Installers tell neither case nor these marks apart. */
static char *plain_name(const char *name) {
    return g_strdelimit(g_ascii_strdown(name, -1), "_.", '-');
}

/* Nor do they tell 1.0 from 1.0.0. Changes it in place. */
static char *plain_release(char *release) {
    while (g_str_has_suffix(release, ".0"))
        *strrchr(release, '.') = '\0';
    return release;
}

/* A package's name -> the set of its pinned releases, which may be several for several Pythons. */
static GHashTable *read_pins(const char *root, const char *inner) {
    g_autofree char *path = g_build_filename(root, inner, NULL), *text = NULL;
    GHashTable *pins =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return pins;
    g_autoptr(GRegex) pin = g_regex_new("#.*|" PIN, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    for (g_regex_match(pin, text, 0, &found); g_match_info_matches(found);
         g_match_info_next(found, NULL)) {
        g_autofree char *name = g_match_info_fetch(found, 1);
        if (name == NULL || *name == '\0')
            continue;
        g_autofree char *package = plain_name(name);
        if (!g_hash_table_contains(pins, package))
            g_hash_table_insert(pins, g_strdup(package), set_new());
        g_hash_table_add(g_hash_table_lookup(pins, package),
                         plain_release(g_match_info_fetch(found, 2)));
    }
    return pins;
}

static bool lists_a_used_file(const char *folder, const char *metadata, const used_files *files) {
    g_autofree char *record = g_build_filename(folder, metadata, "RECORD", NULL), *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(record, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *path = g_strdup_printf("%s%.*s", folder, (int)strcspn(*line, ","), *line);
        /* Python reads the metadata and the .pth files of packages that it never runs. */
        if ((g_str_has_suffix(path, ".py") || g_str_has_suffix(path, ".so")) &&
            g_hash_table_contains(files->used, path))
            return true;
    }
    return false;
}

/* The release of the package whose code a side ran, or NULL. */
static char *release_used(const char *package, const used_files *files, GHashTable *folders) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, folders);
    for (gpointer folder; g_hash_table_iter_next(&each, &folder, NULL);) {
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *entry; listing != NULL && (entry = g_dir_read_name(listing)) != NULL;) {
            g_auto(GStrv) parts = g_strsplit(entry, "-", 2);
            g_autofree char *name = plain_name(parts[0]);
            if (parts[1] != NULL && g_str_has_suffix(parts[1], METADATA) &&
                strcmp(name, package) == 0 && lists_a_used_file(folder, entry, files))
                return plain_release(g_strndup(parts[1], strlen(parts[1]) - strlen(METADATA)));
        }
    }
    return NULL;
}

/* The folders of packages from which OLD ran something that is not its own. */
static GHashTable *shared_folders(const project *sides, const used_files *files) {
    GHashTable *folders = set_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, files->used);
    for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);) {
        const char *mark = g_strrstr(path, PACKAGES);
        if (mark != NULL && checkout_path_below(path, sides->scratch) == NULL)
            g_hash_table_add(folders,
                             g_strndup(path, (gsize)(mark - (char *)path) + strlen(PACKAGES)));
    }
    return folders;
}

static gboolean is_not_in(gpointer release, gpointer value, gpointer others) {
    (void)value;
    return others == NULL || !g_hash_table_contains(others, release);
}

char *pinned_packages_objection(const project *sides, const used_files files[SIDE_CONTROL]) {
    g_autoptr(GHashTable) folders = shared_folders(sides, &files[SIDE_OLD]);
    for (guint i = 0; i < sides->changed->len; i++) {
        const char *manifest = sides->changed->pdata[i];
        if (!g_regex_match_simple(MANIFEST, manifest, G_REGEX_RAW, 0))
            continue;
        g_autoptr(GHashTable) old = read_pins(sides->roots[SIDE_OLD], manifest);
        g_autoptr(GHashTable) new = read_pins(sides->roots[SIDE_NEW], manifest);
        g_autoptr(GList) packages = g_list_sort(g_hash_table_get_keys(new), (GCompareFunc)strcmp);
        for (const GList *each = packages; each != NULL; each = each->next) {
            GHashTable *from = g_hash_table_lookup(old, each->data);
            GHashTable *to = g_hash_table_lookup(new, each->data);
            const char *added = g_hash_table_find(to, is_not_in, from);
            if (added == NULL)
                continue;
            g_autofree char *in_old = release_used(each->data, &files[SIDE_OLD], folders);
            g_autofree char *in_new = release_used(each->data, &files[SIDE_NEW], folders);
            if (in_old == NULL || in_new == NULL ||
                (g_hash_table_contains(to, in_old) &&
                 (from == NULL || g_hash_table_contains(from, in_old))))
                continue;
            return g_strdup_printf(
                "`%s` moves `%s` to release %s, but both sides ran release %s from one environment. "
                "Give each its own: have `--build` make `env` and install that file's packages there, and run `env/bin/python`.",
                manifest, (char *)each->data, added, in_old);
        }
    }
    return NULL;
}
