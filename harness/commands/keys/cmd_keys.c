/* objbench keys: why a set of these keys is slow, or how the hashes fare on built-in families. */
#include "cli.h"

#include "estimate.h"
#include "hash_quality.h"
#include "json_file.h"
#include "keys_output.h"
#include "metric.h"
#include "output_file.h"
#include "plot.h"
#include "ratio_cell.h"

#include <errno.h>

extern const cli_command cmd_keys;

typedef struct {
    gboolean each, json;
    char *tuple_hash, *hash_seed, *out;
} keys_options;

static void keys_options_clear(keys_options *options) {
    g_free(options->tuple_hash);
    g_free(options->hash_seed);
    g_free(options->out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(keys_options, keys_options_clear)

static gboolean read_config(const keys_options *options, oc_config *config, GError **error) {
    *config = oc_config_default();
    if (options->tuple_hash != NULL &&
        oc_config_set(config, "tuple_hash", options->tuple_hash) != OC_OK)
        return fail_input(error, "--tuple-hash takes xxhash or legacy, not '%s'",
                          options->tuple_hash);
    if (options->hash_seed != NULL &&
        oc_config_set(config, "hash_seed", options->hash_seed) != OC_OK)
        return fail_input(error, "--hash-seed takes a whole number from 0 to %u, not '%s'",
                          UINT32_MAX, options->hash_seed);
    return TRUE;
}

/* Prints the form that was asked for, unless that is --each, and writes all of them to --out. */
static gboolean deliver(const keys_options *options, document *doc, json_object *json,
                        GError **error) {
    if (options->json)
        puts(json_object_to_json_string_ext(json, JSON_C_TO_STRING_PRETTY |
                                                      JSON_C_TO_STRING_SPACED |
                                                      JSON_C_TO_STRING_NOSLASHESCAPE));
    else if (!options->each)
        document_print(doc);
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail_run(error, "cannot write the output: %s", g_strerror(errno));
    if (options->out == NULL)
        return TRUE;
    g_autofree char *json_path = g_build_filename(options->out, "keys.json", NULL);
    if (!json_file_write(json, json_path, error) || !document_write(doc, options->out, error))
        return FALSE;
    g_autofree char *page = g_build_filename(options->out, "report.html", NULL);
    fprintf(stderr, "Report: %s\n", page);
    return TRUE;
}

static gboolean survey_families(const keys_options *options, GError **error) {
    json_object *survey = hash_quality_survey(FALSE);
    g_autoptr(results_run) run = results_run_new();
    results_set_section(run, HASH_QUALITY_SECTION, survey);
    g_autoptr(document) doc = document_new("Built-in families of keys");
    section_hash_quality(doc, run);
    return deliver(options, doc, survey, error);
}

static gboolean report_on(const keys_options *options, const key_analysis *analysis,
                          GError **error) {
    if (options->each) {
        keys_print_each(analysis, stdout);
        if (analysis->set.capped)
            fputs("objbench: the work was capped, so slot and probes are empty\n", stderr);
    }
    g_autoptr(document) doc = keys_to_document(analysis);
    g_autoptr(json_object) json = keys_to_json(analysis);
    return deliver(options, doc, json, error);
}

static gboolean analyse_file(const keys_options *options, const oc_config *config, const char *path,
                             GError **error) {
    keys_file file;
    if (!keys_file_read(&file, path))
        return file.out_of_memory ? fail_run(error, "%s", file.message)
                                  : fail_input(error, "%s", file.message);
    g_autoptr(key_analysis) analysis = key_analysis_new(&file, path, config, error);
    gboolean fine = analysis != NULL && report_on(options, analysis, error);
    keys_file_release(&file);
    return fine;
}

static gboolean check_usage(const keys_options *options, int files, GError **error) {
    if (files > 1)
        return fail_input(error, "keys takes one file; to join several, pipe them to `keys -`");
    if (options->each && options->json)
        return fail_input(error, "choose one of --each and --json");
    if (files == 0 && (options->each || options->tuple_hash || options->hash_seed))
        return fail_input(error, "--each, --tuple-hash and --hash-seed need a keys file, or - for "
                                 "standard input; the built-in families use both tuple hashes");
    return TRUE;
}

static int run_keys(int argc, char **argv, GError **error) {
    g_auto(keys_options) options = {0};
    const GOptionEntry entries[] = {
        {"each", 0, 0, G_OPTION_ARG_NONE, &options.each,
         "Print each key's line, hash, bytes, slot and probes as TSV", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print the findings as JSON", NULL},
        {"tuple-hash", 0, 0, G_OPTION_ARG_FILENAME, &options.tuple_hash,
         "xxhash (the default), or legacy for the hash before 3.8", "NAME"},
        {"hash-seed", 0, 0, G_OPTION_ARG_FILENAME, &options.hash_seed,
         "As PYTHONHASHSEED (default 0)", "N"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &options.out,
         "Also write a report with plots, and keys.json", "DIR"},
        {0},
    };
    oc_config config;
    gboolean fine = cli_parse(&cmd_keys, entries, &argc, &argv, error) &&
                    check_usage(&options, argc - 1, error) &&
                    read_config(&options, &config, error) &&
                    (options.out == NULL || output_make_folder(options.out, error)) &&
                    (argc == 1 ? survey_families(&options, error)
                               : analyse_file(&options, &config, argv[1], error));
    return fine ? EXIT_FINE : EXIT_BAD_INPUT;
}

const cli_command cmd_keys = {
    .name = "keys",
    .order = 100,
    .operands = "[FILE]",
    .summary = "Say why a set of these keys is slow: collisions, pile-ups and probe lengths",
    .examples = "FILE has one key a line, as Python's repr prints it; - is standard input.\n"
                "Without one, built-in families of keys are surveyed.\n\n"
                "Examples:\n"
                "  objbench keys my.keys\n"
                "  objbench keys my.keys --each --hash-seed 42\n"
                "  python3 -c 'for i in range(9999): print(i << 32)' | objbench keys -\n"
                "  objbench keys --out hashes",
    .run = run_keys,
};
