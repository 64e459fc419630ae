#include "gate_build.h"

#include "child.h"
#include "errors.h"
#include "installation.h"
#include "output_file.h"

#include <string.h>

enum { SHOWN_OUTPUT_BYTES = 2000 };

/* Returns what the command printed. */
static char *run_tool(const char *const *argv, const char *directory, GError **error) {
    child_request request = {.argv = argv, .directory = directory};
    g_auto(child_result) result = {0};
    if (!child_run(&request, &result, error))
        return NULL;
    if (result.failure == NULL)
        return g_strchomp(g_strdup(result.output->str));
    /* Ninja prints a compiler's complaints on standard output, and Make on standard error. */
    const char *tail = result.output->str + result.output->len;
    tail -= MIN(result.output->len, SHOWN_OUTPUT_BYTES);
    g_autofree char *said = g_strstrip(g_strconcat(tail, result.errors->str, NULL));
    (void)fail_run(error, "%s %s%s%s", argv[0], result.failure, *said != '\0' ? ":\n" : "", said);
    return NULL;
}

static bool tool_succeeds(const char *const *argv, const char *directory, GError **error) {
    g_autofree char *output = run_tool(argv, directory, error);
    return output != NULL;
}

char *gate_resolve_ref(const char *ref, GError **error) {
    /* Two steps, since a suffix would become part of a ref such as :/text. */
    g_autofree char *object =
        run_tool((const char *[]){"git", "rev-parse", "--verify", "--end-of-options", ref, NULL},
                 NULL, error);
    if (object == NULL)
        return NULL;
    g_autofree char *commit = g_strconcat(object, "^{commit}", NULL);
    return run_tool((const char *[]){"git", "rev-parse", "--verify", commit, NULL}, NULL, error);
}

bool gate_export_commit(const char *commit, const char *source, GError **error) {
    /* From a subfolder, git would archive only that. */
    g_autofree char *top =
        run_tool((const char *[]){"git", "rev-parse", "--show-toplevel", NULL}, NULL, error);
    g_autofree char *archive = g_strconcat(source, ".tar", NULL);
    return top != NULL && output_make_folder(source, error) &&
           tool_succeeds((const char *[]){"git", "archive", "-o", archive, commit, NULL}, top,
                         error) &&
           tool_succeeds((const char *[]){"cmake", "-E", "tar", "xf", archive, NULL}, source,
                         error);
}

static char *read_in(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

bool gate_is_source(const char *folder) {
    g_autofree char *script = read_in(folder, "CMakeLists.txt");
    return script != NULL && strstr(script, "project(objbench") != NULL;
}

static void copy_build_settings(const char *folder, GStrvBuilder *argv) {
    g_autofree char *cache = read_in(folder, "CMakeCache.txt");
    g_auto(GStrv) lines = g_strsplit(cache != NULL ? cache : "", "\n", -1);
    g_autoptr(GRegex) copied = g_regex_new("^(CMAKE_(BUILD_TYPE|PREFIX_PATH|(C|CXX)_(COMPILER|"
                                           "COMPILER_LAUNCHER|FLAGS))|OBJBENCH_LTO):",
                                           G_REGEX_RAW, 0, NULL);
    for (char **line = lines; *line != NULL; line++)
        if (g_regex_match(copied, *line, 0, NULL))
            g_strv_builder_add_many(argv, "-D", *line, NULL);
}

/* The interpreter that this objbench uses, which CMake might not find by itself. */
static char *python_setting(bool wanted) {
    g_autoptr(installation) own = wanted ? installation_open(NULL, NULL) : NULL;
    const char *found = own != NULL && own->python != NULL ? own->python : "";
    return g_strconcat("-DOBJBENCH_PYTHON=", wanted ? found : "none", NULL);
}

bool gate_build(const char *source, const char *build, const gate_build_options *options,
                GError **error) {
    g_autofree char *python = python_setting(options->with_python);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "cmake", "-S", source, "-B", build, "-DBUILD_TESTING=OFF",
                            python, NULL);
    if (options->like != NULL)
        copy_build_settings(options->like, builder);
    g_auto(GStrv) configure = g_strv_builder_end(builder);
    g_autofree char *jobs = g_strdup_printf("%u", g_get_num_processors());
    /* This objbench drives both sides, so theirs need not be built. */
    const char *compile[] = {"cmake", "--build", build, "--target", "runners", "-j", jobs, NULL};
    return tool_succeeds((const char *const *)configure, NULL, error) &&
           tool_succeeds(compile, NULL, error);
}
