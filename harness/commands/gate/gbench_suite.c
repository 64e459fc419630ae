#include "gbench_suite.h"

#include "escort.h"
#include "foreign_results.h"
#include "json_file.h"

#include <string.h>
#include <unistd.h>

/* The library's own half second a sample buys nothing here, where each round is a new sample. Every
 * release takes a bare number, and a flag in the user's command overrides the variable. */
#define MIN_TIME_S "0.05"
#define RESULTS "benchmarks"

struct gbench_suite {
    const project *sides;
    /* As ESCORT_EXECUTABLES; NULL if the command is the binary itself. */
    char *wrapped[SIDE_COUNT];
    /* A row's name -> the name that the binary lists. */
    GHashTable *listed;
};

/* Running a stranger's program with flags that it does not know could do anything, so we read it:
 * the library is either in it, with its usage text, or named among those that it needs. */
static bool is_google_benchmark(const char *executable) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(executable, false, NULL);
    const char *bytes = file != NULL ? g_mapped_file_get_contents(file) : NULL;
    size_t length = bytes != NULL ? g_mapped_file_get_length(file) : 0;
    /* Joined here, or objbench would find them in itself. */
    const char *const signs[][2] = {
        {"[--benchmark", "_list_tests="}, {"libbenchmark", ".so"}, {"libbenchmark", "_main.so"}};
    for (size_t i = 0; length > 4 && memcmp(bytes, "\177ELF", 4) == 0 && i < G_N_ELEMENTS(signs);
         i++) {
        g_autofree char *sign = g_strconcat(signs[i][0], signs[i][1], NULL);
        if (memmem(bytes, length, sign, strlen(sign)) != NULL)
            return true;
    }
    return false;
}

void gbench_suite_cut_short(side_command *command) {
    side_command_set(command, "BENCHMARK_LIST_TESTS", "true");
}

/* The control runs its copies of OLD's binaries, or OLD's own if its build wrote down their paths.
 */
static char *binaries_among(const project *sides, const used_files *files) {
    GString *lines = g_string_new(NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, files->executed);
    for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);) {
        if (!is_google_benchmark(path))
            continue;
        g_string_append_printf(lines, "%s\n", (char *)path);
        const char *inner = checkout_path_below(path, sides->roots[SIDE_OLD]);
        if (inner != NULL)
            g_string_append_printf(lines, "%s/%s\n", sides->roots[SIDE_CONTROL], inner);
    }
    return g_string_free(lines, lines->len == 0);
}

gbench_suite *gbench_suite_find(const project *sides, const used_files files[SIDE_CONTROL]) {
    gbench_suite *self = g_new0(gbench_suite, 1);
    self->sides = sides;
    self->listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        if (!is_google_benchmark(sides->executables[side]) &&
            (self->wrapped[side] = binaries_among(sides, &files[side == SIDE_NEW])) == NULL) {
            gbench_suite_free(self);
            return NULL;
        }
    }
    return self;
}

void gbench_suite_free(gbench_suite *self) {
    for (side_index side = 0; side < SIDE_COUNT; side++)
        g_free(self->wrapped[side]);
    g_hash_table_unref(self->listed);
    g_free(self);
}

/* Our flags come last, where they override the user's. */
static void add_flags(const gbench_suite *self, side_index side, const char *const *flags,
                      side_command *command) {
    if (self->wrapped[side] == NULL) {
        side_command_surround(command, NULL, flags);
        return;
    }
    g_autofree char *lines = g_strjoinv("\n", (GStrv)flags);
    side_command_preload_escort(command);
    side_command_set(command, ESCORT_EXECUTABLES, self->wrapped[side]);
    side_command_set(command, ESCORT_FLAGS, lines);
}

/* The lines that the binaries print when they are asked for their lists. `filter` may be NULL. */
static GStrv listing(const gbench_suite *self, side_index side, const char *filter,
                     GError **error) {
    g_auto(side_command) command = side_command_of(self->sides, side);
    g_autofree char *file = side_output_path(self->sides, side, "listing"), *text = NULL;
    unlink(file);
    add_flags(
        self, side,
        (const char *[]){"--benchmark_list_tests=true", "--benchmark_format=console", filter, NULL},
        &command);
    side_command_set(&command, ESCORT_LISTING, file);
    g_autoptr(GString) output =
        checkout_output((const char *const *)command.argv, command.directory,
                        (const char *const *)command.environment, error);
    if (output == NULL)
        return NULL;
    return g_strsplit(g_file_get_contents(file, &text, NULL, NULL) ? text : output->str, "\n", -1);
}

bool gbench_suite_list(gbench_suite *self, side_index side, GPtrArray *names, GError **error) {
    g_auto(GStrv) lines = listing(self, side, NULL, error);
    if (lines == NULL) {
        g_prefix_error(error, "cannot list the benchmarks of %s: ", side_name(side));
        return false;
    }
    /* What it prints with no benchmark chosen is its own talk, such as a banner. */
    g_auto(GStrv) talk = listing(self, side, "--benchmark_filter=^$", NULL);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; *line != NULL; line++) {
        if (**line == '\0' || (talk != NULL && g_strv_contains((const char *const *)talk, *line)))
            continue;
        guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, *line)) + 1;
        g_hash_table_insert(uses, *line, GUINT_TO_POINTER(use));
        g_autofree char *valid = g_utf8_make_valid(*line, -1);
        char *name = gbench_row_name(valid, use);
        g_ptr_array_add(names, name);
        g_hash_table_insert(self->listed, g_strdup(name), g_strdup(*line));
    }
    return true;
}

bool gbench_needs_all_cores(const char *name) {
    return gbench_uses_wall_clock(name) || strstr(name, "/threads:") != NULL;
}

/* The library takes a POSIX extended regular expression. */
static char *filter_for(const char *name) {
    GString *filter = g_string_new("--benchmark_filter=^");
    for (; *name != '\0'; name++) {
        if (strchr(".[\\()*+?{|^$", *name) != NULL)
            g_string_append_c(filter, '\\');
        g_string_append_c(filter, *name);
    }
    return g_string_free(g_string_append_c(filter, '$'), false);
}

void gbench_suite_choose(const gbench_suite *self, side_index side, const char *name,
                         side_command *command) {
    g_autofree char *folder = side_output_folder(self->sides, side, RESULTS);
    g_autofree char *filter = filter_for(g_hash_table_lookup(self->listed, name));
    g_autofree char *out =
        g_strconcat("--benchmark_out=", folder, self->wrapped[side] != NULL ? "/" : "/0", NULL);
    add_flags(self, side, (const char *[]){filter, "--benchmark_out_format=json", out, NULL},
              command);
    side_command_set(command, ESCORT_RESULTS, folder);
    command->environment =
        g_environ_setenv(command->environment, "BENCHMARK_MIN_TIME", MIN_TIME_S, false);
}

/* A binary that lacks the benchmark leaves an empty file. Two that have its name must stay apart.
 */
results_run *gbench_suite_read(const gbench_suite *self, side_index side) {
    enum { FAMILIES_APART = 1 << 20 };
    g_autofree char *folder = side_output_path(self->sides, side, RESULTS);
    g_autoptr(json_object) joined = json_object_new_object();
    json_object *all = json_object_new_array();
    json_object_object_add(joined, "benchmarks", all);
    for (guint number = 0;; number++) {
        g_autofree char *path = g_strdup_printf("%s/%u", folder, number);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return gbench_from_json(joined, folder, false, NULL);
        g_autoptr(json_object) root = json_file_read(path, NULL);
        json_object *entries = json_member(root, "benchmarks", json_type_array);
        for (size_t i = 0; i < json_length(entries); i++) {
            json_object *entry = json_object_array_get_idx(entries, i);
            json_add_number(entry, "family_index",
                            json_member_number(entry, "family_index") +
                                (double)number * FAMILIES_APART);
            json_object_array_add(all, json_object_get(entry));
        }
    }
}
