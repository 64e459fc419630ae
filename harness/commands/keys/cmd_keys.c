/* objbench keys: why a set or dict of these keys is slow, or how the hashes compare. */
#include "cli.h"

#include "hash_kinds.h"
#include "hash_quality.h"
#include "json_file.h"
#include "keys_output.h"
#include "measure.h"
#include "user_hashes.h"

#include <errno.h>

#define KEYS_SECTION "keys"
#define KEYS_FILE "keys.json"

extern const cli_command cmd_keys;

static bool draw(const results_run *run, publication *into, GError **error) {
    json_object *findings = results_section(run, KEYS_SECTION);
    json_object *stored = findings != NULL ? findings : results_section(run, HASH_QUALITY_SECTION);
    if (json_member_number(stored, "version") != KEYS_JSON_VERSION)
        return fail_input(error,
                          "these results of 'objbench keys' are damaged, or in a newer format");
    if (findings != NULL) {
        into->page = keys_to_document(findings);
    } else {
        into->page = document_new("Built-in families of keys");
        section_hash_quality(into->page, run);
    }
    publication_add_json(into, KEYS_FILE, json_object_get(stored));
    return true;
}

/* Takes the reference. */
static results_run *results_holding(const char *section, json_object *json) {
    results_run *run = results_run_new();
    results_set_section(run, section, json);
    run->complete = true;
    return run;
}

static results_run *adopt(json_object *root, const char *path, GError **error) {
    (void)path;
    (void)error;
    if (stored_text_is(root, "format", KEYS_JSON_FORMAT))
        return results_holding(KEYS_SECTION, json_object_get(root));
    if (stored_text_is(root, "format", HASH_QUALITY_FORMAT))
        return results_holding(HASH_QUALITY_SECTION, json_object_get(root));
    return NULL;
}

static const result_kind keys_kind = {
    .name = "keys", .draw = draw, .needs_out = true, .own_file = KEYS_FILE, .adopt = adopt};

typedef struct {
    cli_options shared;
    gboolean each, json, of_hashes;
    char *tuple_hash, *str_hash, *frozenset_hash;
    /* Borrowed. NULL asks for the survey. */
    const char *path;
    installation *install;
    user_hashes *own;
    oc_config config;
} keys_request;

static void keys_request_clear(keys_request *request) {
    cli_options_clear(&request->shared);
    g_free(request->tuple_hash);
    g_free(request->str_hash);
    g_free(request->frozenset_hash);
    g_clear_pointer(&request->own, user_hashes_free);
    g_clear_pointer(&request->install, installation_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(keys_request, keys_request_clear)

static bool check_usage(const keys_request *request, int files, GError **error) {
    bool chooses_hash = request->tuple_hash != NULL || request->str_hash != NULL ||
                        request->frozenset_hash != NULL || request->shared.has_hash_seed;
    if (files > 1)
        return fail_input(error, "keys takes one file; to join several, pipe them to `keys -`");
    if (request->each && request->json)
        return fail_input(error, "choose one of --each and --json");
    if (files == 0 && (request->each || request->of_hashes || chooses_hash))
        return fail_input(error,
                          "--each, --hashes and a choice of hash or seed need a file, or - for "
                          "standard input; the built-in families use every hash");
    if (files == 1 && request->shared.quick)
        return fail_input(error, "--quick is for the built-in families, and never shortens a file");
    if (request->of_hashes && (chooses_hash || request->shared.hashes != NULL))
        return fail_input(
            error, "with --hashes the file has the hashes, so no hash or seed can be chosen");
    return true;
}

static bool choose_hash(keys_request *request, const char *option, const char *setting,
                        const char *name, GError **error) {
    if (name == NULL || oc_config_set(&request->config, setting, name) == OC_OK)
        return true;
    g_autofree char *known = g_str_equal(setting, FROZENSET_SETTING)
                                 ? g_strdup("plain, " FROZENSET_OTHER_HASH)
                                 : user_hashes_values(request->own, setting, ", ");
    return fail_input(error, "%s takes one of %s, not '%s'", option, known, name);
}

/* A library that no option names would otherwise go unused, without a word. */
static bool choose_own_hashes(keys_request *request, GError **error) {
    oc_config *config = &request->config;
    for (const oc_hash_function *own = config->extra_hashes; own != NULL && own->name != NULL;
         own++) {
        if (oc_config_tuple_hash(config) == own || oc_config_str_hash(config) == own)
            continue;
        if (own != config->extra_hashes || own[1].name != NULL)
            return fail_input(error, "--hash %s is not used; name it in --tuple-hash or --str-hash",
                              own->name);
        const char *for_tuples =
            own->tuple != NULL && request->tuple_hash == NULL ? own->name : NULL;
        const char *for_strs = own->bytes != NULL && request->str_hash == NULL ? own->name : NULL;
        return choose_hash(request, "--hash", "tuple_hash", for_tuples, error) &&
               choose_hash(request, "--hash", "str_hash", for_strs, error);
    }
    return true;
}

static bool prepare(keys_request *request, GError **error) {
    if (request->path == NULL && (request->install = installation_open(NULL, error)) == NULL)
        return false;
    request->own = user_hashes_load((const char *const *)request->shared.hashes, error);
    if (request->own == NULL)
        return false;
    request->config = user_hashes_config(request->own);
    request->config.hash_seed = request->shared.hash_seed;
    return choose_hash(request, "--tuple-hash", "tuple_hash", request->tuple_hash, error) &&
           choose_hash(request, "--str-hash", "str_hash", request->str_hash, error) &&
           choose_hash(request, "--frozenset-hash", FROZENSET_SETTING, request->frozenset_hash,
                       error) &&
           (request->path == NULL || choose_own_hashes(request, error));
}

static json_object *examine_keys(const keys_request *request, const keys_file *file,
                                 GError **error) {
    g_autoptr(key_analysis) analysis =
        key_analysis_new(file, request->path, &request->config, error);
    if (analysis == NULL)
        return NULL;
    if (request->each)
        keys_print_each(analysis, stdout);
    if (request->each && analysis->tables[TABLE_SET].model.capped)
        fputs("objbench: the work was capped, so slot and probes are empty\n", stderr);
    json_object *findings = keys_to_json(analysis);
    json_add_text(findings, "tuple_hash_sha256",
                  user_hashes_digest(request->own, oc_config_tuple_hash(&request->config)->name));
    json_add_text(findings, "str_hash_sha256",
                  user_hashes_digest(request->own, oc_config_str_hash(&request->config)->name));
    return findings;
}

static json_object *examine_file(const keys_request *request, GError **error) {
    keys_file file;
    if (!(request->of_hashes ? keys_file_read_hashes : keys_file_read)(&file, request->path)) {
        g_set_error_literal(error, OBJBENCH_ERROR,
                            file.out_of_memory ? EXIT_RUN_FAILED : EXIT_BAD_INPUT, file.message);
        return NULL;
    }
    json_object *findings = examine_keys(request, &file, error);
    keys_file_release(&file);
    return findings;
}

static bool answer(const keys_request *request, GError **error) {
    g_autoptr(output_folder) out =
        output_folder_open(&keys_kind, request->shared.out, request->shared.command, error);
    if (out == NULL)
        return false;
    json_object *json =
        request->path != NULL
            ? examine_file(request, error)
            : hash_quality_survey(
                  request->install,
                  &(arm_extras){.hashes = (const char *const *)request->shared.hashes},
                  request->shared.quick, error);
    if (json == NULL)
        return false;
    g_autoptr(results_run) run =
        results_holding(request->path != NULL ? KEYS_SECTION : HASH_QUALITY_SECTION, json);
    if (request->path == NULL)
        measure_describe_machine(request->install, run);
    if (request->each || request->json)
        output_folder_keep_quiet(out);
    if (!publish_results(out, run, NULL, error))
        return false;
    g_autofree char *text = request->json ? json_to_indented_text(json) : NULL;
    if ((text != NULL && fputs(text, stdout) < 0) || fflush(stdout) != 0 || ferror(stdout))
        return fail_run(error, "cannot write the output: %s", g_strerror(errno));
    return true;
}

static int run_keys(int argc, char **argv, GError **error) {
    g_auto(keys_request) request = {0};
    const GOptionEntry entries[] = {
        {"each", 0, 0, G_OPTION_ARG_NONE, &request.each,
         "Print each key's line, hash, bytes, slot and probes as TSV", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &request.json, "Print the findings as JSON", NULL},
        {"hashes", 0, 0, G_OPTION_ARG_NONE, &request.of_hashes,
         "Each line is a hash and a label, for keys of any type", NULL},
        {"tuple-hash", 0, 0, G_OPTION_ARG_FILENAME, &request.tuple_hash,
         "A value of tuple_hash; see 'objbench list --settings'", "NAME"},
        {"str-hash", 0, 0, G_OPTION_ARG_FILENAME, &request.str_hash,
         "A value of str_hash, likewise", "NAME"},
        {"frozenset-hash", 0, 0, G_OPTION_ARG_FILENAME, &request.frozenset_hash,
         "A value of frozenset_hash, likewise", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    if (!cli_read_options(&cmd_keys, entries, &argc, &argv, &request.shared, error) ||
        !check_usage(&request, argc - 1, error))
        return EXIT_BAD_INPUT;
    request.path = argc > 1 ? argv[1] : NULL;
    return prepare(&request, error) && answer(&request, error) ? EXIT_FINE : EXIT_BAD_INPUT;
}

const cli_command cmd_keys = {
    .name = "keys",
    .order = 100,
    .operands = "[FILE]",
    .summary = "Say why a set or dict of these keys is slow, or compare the hashes\n"
               "FILE has one key a line, as Python's repr prints it; - is standard input.\n"
               "Without one, every hash is timed and tried on built-in families of keys.",
    .examples =
        "  objbench keys my.keys\n"
        "  objbench keys my.keys --each --hash-seed 42\n"
        "  python3 -c 'for i in range(9999): print(i << 32)' | objbench keys -\n"
        "  objbench keys --hash mine=./libmine.so --out hashes\n"
        "  objbench keys --hashes my.hashes\n\n"
        "This line of Python writes my.hashes for any collection `keys`:\n"
        "  open('my.hashes', 'w').writelines('%d %s\\n' % (hash(k), ' '.join(ascii(k).split())) for k in dict.fromkeys(keys))\n",
    .takes = {[OPTION_HASH] = "Try this library's hashes; may be repeated",
              [OPTION_QUICK] = "Survey smaller families, in fewer rounds",
              [OPTION_HASH_SEED] = USUAL_HELP,
              [OPTION_OUT] = "Also write a report with plots, and keys.json"},
    .kind = &keys_kind,
    .run = run_keys,
};
