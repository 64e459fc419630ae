#include "python_side.h"

#include "escort.h"
#include "installation.h"
#include "json_file.h"
#include "output_file.h"
#include "side_files.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In the copy, so that the control's has it too. pytest collects nothing from a hidden folder. */
#define KEPT_INSTALL ".objbench-installed"

static void add_version_file(const project *sides, const char *package, const char *own_package) {
    const char *const names[] = {"_version.py", "version.py", "__version__.py"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *from = g_build_filename(sides->origins->pdata[0], package, names[i], NULL);
        g_autofree char *to = g_build_filename(own_package, names[i], NULL);
        if (g_file_test(from, G_FILE_TEST_IS_REGULAR) && !g_file_test(to, G_FILE_TEST_EXISTS) &&
            checkout_run((const char *[]){"git", "check-ignore", from, NULL}, NULL, NULL, NULL))
            (void)checkout_run((const char *[]){"cp", from, to, NULL}, NULL, NULL, NULL);
    }
}

void python_side_level(const project *sides, side_index side) {
    g_autoptr(GPtrArray) files = side_files_list(sides->roots[side]);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(sides->roots[side], files->pdata[i], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        if (g_str_has_suffix(folder, "/__pycache__"))
            unlink(path);
        else if (g_str_has_suffix(path, "/__init__.py") && sides->sources[side].commit != NULL)
            add_version_file(sides, folder + strlen(sides->roots[side]), folder);
    }
}

/* An installer records where a package came from (PEP 610). An editable one needs no copy. */
static bool came_from(const char *record_of_origin, const char *root) {
    g_autoptr(json_object) record = json_file_read(record_of_origin, NULL);
    const char *url = json_member_text(record, "url");
    g_autofree char *path = url != NULL ? g_filename_from_uri(url, NULL, NULL) : NULL;
    return path != NULL && checkout_path_below(path, root) != NULL &&
           !json_member_flag(json_member(record, "dir_info", json_type_object), "editable");
}

/* RECORD is CSV: a path, its digest and its size. Scripts, which lie above, only import the rest.
 */
static bool copy_installed(const char *metadata, const char *into, GError **error) {
    g_autofree char *record = g_build_filename(metadata, "RECORD", NULL);
    g_autofree char *packages = g_path_get_dirname(metadata);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(record, &text, NULL, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (char **line = lines; *line != NULL; line++) {
        char *name = *line + (**line == '"');
        name[strcspn(name, **line == '"' ? "\"" : ",\r")] = '\0';
        g_autofree char *path = g_build_filename(packages, name, NULL);
        if (*name != '/' && !g_str_has_prefix(name, "..") &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, name);
    }
    return checkout_copy_files(packages, files, into, error);
}

static void add_prefix_of(GHashTable *prefixes, const char *folder_of_programs, const char *from) {
    g_autofree char *whole = g_canonicalize_filename(folder_of_programs, from);
    g_hash_table_add(prefixes, g_path_get_dirname(whole));
}

/* Wherever an installer that the build names may have put things. */
static GHashTable *likely_prefixes(const project *sides, side_index side) {
    GHashTable *prefixes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) path = g_strsplit(g_getenv("PATH") != NULL ? g_getenv("PATH") : "", ":", -1);
    for (char **folder = path; *folder != NULL; folder++)
        add_prefix_of(prefixes, *folder, sides->directories[side]);
    for (guint i = 0; i < sides->build_steps->len; i++) {
        for (char **word = sides->build_steps->pdata[i]; *word != NULL; word++) {
            g_autofree char *folder = g_path_get_dirname(*word);
            add_prefix_of(prefixes, folder, sides->directories[side]);
        }
    }
    if (g_getenv("VIRTUAL_ENV") != NULL)
        g_hash_table_add(prefixes, g_strdup(g_getenv("VIRTUAL_ENV")));
    g_hash_table_add(prefixes, g_build_filename(g_get_home_dir(), ".local", NULL));
    return prefixes;
}

bool python_side_keep_install(const project *sides, side_index side, GError **error) {
    g_autoptr(GHashTable) prefixes = likely_prefixes(sides, side);
    g_autofree char *into = g_build_filename(sides->roots[side], KEPT_INSTALL, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, prefixes);
    bool copied = true;
    for (gpointer prefix; copied && g_hash_table_iter_next(&each, &prefix, NULL);) {
        if (checkout_path_below(prefix, sides->scratch) != NULL)
            continue;
        g_autofree char *pattern =
            g_strconcat(prefix, "/lib/python*/*-packages/*.dist-info/direct_url.json", NULL);
        glob_t found = {0};
        glob(pattern, 0, NULL, &found);
        for (size_t i = 0; copied && i < found.gl_pathc; i++) {
            g_autofree char *metadata = g_path_get_dirname(found.gl_pathv[i]);
            if (came_from(found.gl_pathv[i], sides->roots[side]))
                copied = copy_installed(metadata, into, error);
        }
        globfree(&found);
    }
    return copied;
}

/* The other sides' copies are among them, since `pip install -e .` points at the last one built. */
static char *roots_for(const project *sides, side_index side) {
    GString *roots = g_string_new(sides->roots[side]);
    for (side_index other = 0; other < SIDE_COUNT; other++)
        g_string_append_printf(roots, "\n%s", sides->roots[other]);
    for (guint i = 0; i < sides->origins->len; i++)
        g_string_append_printf(roots, "\n%s", (char *)sides->origins->pdata[i]);
    return g_string_free(roots, false);
}

GStrv python_side_environment(const project *sides, side_index side, GStrv environment) {
    g_autofree char *kept = g_build_filename(sides->roots[side], KEPT_INSTALL, NULL);
    g_autofree char *modules = g_build_filename(sides->scratch, ESCORT_MODULES, NULL);
    g_autofree char *ours =
        g_strjoin(":", modules, g_file_test(kept, G_FILE_TEST_IS_DIR) ? kept : NULL, NULL);
    const char *theirs = g_environ_getenv(environment, "PYTHONPATH");
    g_autofree char *path = g_strjoin(":", ours, g_strcmp0(theirs, "") != 0 ? theirs : NULL, NULL);
    g_autofree char *roots = roots_for(sides, side);
    const char *seed = g_environ_getenv(environment, "PYTHONHASHSEED");
    environment = g_environ_setenv(environment, "PYTHONHASHSEED", "0",
                                   seed == NULL || !g_ascii_isdigit(*seed));
    environment = g_environ_setenv(environment, "PYTHONPATH", path, true);
    environment = g_environ_setenv(environment, ESCORT_PYTHONPATH, ours, true);
    return g_environ_setenv(environment, "OBJBENCH_ROOTS", roots, true);
}

/* Python writes their compiled forms beside them. */
bool python_side_copy_escort(const project *sides, GError **error) {
    g_autofree char *from =
        g_build_filename(installation_own_prefix(), OBJBENCH_SHARE, ESCORT_MODULES, NULL);
    return checkout_run(
        (const char *[]){"cp", "--recursive", "--no-preserve=mode", from, sides->scratch, NULL},
        NULL, NULL, error);
}
