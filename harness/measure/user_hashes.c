#include "user_hashes.h"

#include "child.h"
#include "errors.h"
#include "hash_library.h"
#include "installation.h"

#include <string.h>

#define CHECKER "objbench-check-hash"
enum { CHECK_TIMEOUT_S = 10 };

struct user_hashes {
    /* Of oc_hash_function, ending in zeros. */
    GArray *functions;
    /* named_text, in the same order. They own the functions' names. */
    GPtrArray *paths, *digests;
};

void user_hashes_free(user_hashes *self) {
    if (self == NULL)
        return;
    g_array_unref(self->functions);
    g_ptr_array_unref(self->paths);
    g_ptr_array_unref(self->digests);
    g_free(self);
}

oc_config user_hashes_config(const user_hashes *self) {
    oc_config config = oc_config_default();
    config.extra_hashes = (const oc_hash_function *)(void *)self->functions->data;
    return config;
}

static char *fingerprint_in_new_process(const char *path, GError **error) {
    g_autofree char *checker =
        g_build_filename(installation_own_prefix(), OBJBENCH_LIBEXEC, CHECKER, NULL);
    child_request request = {.argv = (const char *[]){checker, path, NULL},
                             .timeout_s = CHECK_TIMEOUT_S};
    g_auto(child_result) result = {0};
    if (!child_run(&request, &result, error))
        return NULL;
    /* The library may print as well, but the fingerprint comes last. */
    const char *fingerprint = strrchr(result.output->str, '\n');
    if (result.failure == NULL && fingerprint != NULL)
        return g_strdup(fingerprint);
    g_autofree char *complaint = child_complaint(&result);
    (void)fail_input(
        error, "%s%s",
        result.exit_status == EXIT_BAD_INPUT ? "" : "a trial of the library failed: ", complaint);
    return NULL;
}

static bool check_repeatable(const char *path, GError **error) {
    g_autofree char *first = fingerprint_in_new_process(path, error);
    g_autofree char *second = first != NULL ? fingerprint_in_new_process(path, error) : NULL;
    if (second == NULL)
        return false;
    return g_str_equal(first, second) ||
           fail_input(
               error,
               "its hash is not repeatable: two processes gave the same input different hashes; take any seed from `key`");
}

static bool is_taken(const user_hashes *self, const char *name) {
    oc_config config = user_hashes_config(self);
    const oc_hash_function *hash;
    for (size_t i = 0; (hash = oc_config_hash_at(&config, i)) != NULL; i++)
        if (g_str_equal(hash->name, name))
            return true;
    return false;
}

static bool add_library(user_hashes *self, const char *spec, GError **error) {
    g_auto(GStrv) parts = g_strsplit(spec, "=", 2);
    if (g_strv_length(parts) != 2 || *parts[1] == '\0' ||
        strlen(parts[0]) >= OC_CONFIG_VALUE_BYTES ||
        !g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.+-]*\\z", parts[0], G_REGEX_RAW, 0))
        return fail_input(error,
                          "write NAME=LIB.so, with a name of at most %d letters, digits and _.+-",
                          OC_CONFIG_VALUE_BYTES - 1);
    if (is_taken(self, parts[0]))
        return fail_input(error, "the name '%s' is taken; choose another", parts[0]);
    if (!g_file_test(parts[1], G_FILE_TEST_IS_REGULAR))
        return fail_input(error, "there is no library '%s'; give its path", parts[1]);
    g_autofree char *path = g_canonicalize_filename(parts[1], NULL);
    g_autoptr(GMappedFile) file =
        check_repeatable(path, error) ? g_mapped_file_new(path, false, error) : NULL;
    if (file == NULL)
        return false;
    oc_hash_function hash = {.summary = "From --hash", .protection = OC_PROTECTION_UNKNOWN};
    char message[HASH_LIBRARY_MESSAGE_BYTES];
    if (!hash_library_load(path, &hash, message))
        return fail_input(error, "%s", message);
    g_autoptr(GBytes) content = g_mapped_file_get_bytes(file);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
    named_texts_add(self->paths, parts[0], path);
    named_texts_add(self->digests, parts[0], digest);
    hash.name = named_text_at(self->paths, self->functions->len)->name;
    g_array_append_val(self->functions, hash);
    return true;
}

user_hashes *user_hashes_load(const char *const *specs, GError **error) {
    g_autoptr(user_hashes) self = g_new(user_hashes, 1);
    *self = (user_hashes){g_array_new(true, true, sizeof(oc_hash_function)), named_texts_new(),
                          named_texts_new()};
    for (; specs != NULL && *specs != NULL; specs++) {
        if (!add_library(self, *specs, error)) {
            g_prefix_error(error, "--hash %s: ", *specs);
            return NULL;
        }
    }
    return g_steal_pointer(&self);
}

const char *user_hashes_digest(const user_hashes *self, const char *name) {
    return named_texts_last(self->digests, name);
}

char *user_hashes_values(const user_hashes *self, const char *setting, const char *separator) {
    GString *values = g_string_new(NULL);
    oc_config config = user_hashes_config(self);
    const oc_hash_function *hash;
    for (size_t i = 0; (hash = oc_config_hash_at(&config, i)) != NULL; i++)
        if ((hash->tuple != NULL && g_str_equal(setting, "tuple_hash")) ||
            (hash->bytes != NULL && g_str_equal(setting, "str_hash")))
            g_string_append_printf(values, "%s%s", values->len > 0 ? separator : "", hash->name);
    return g_string_free(values, false);
}

bool user_hashes_in_use(const arm_spec *spec, const char *name) {
    return g_strcmp0(arm_spec_setting(spec, "tuple_hash"), name) == 0 ||
           g_strcmp0(arm_spec_setting(spec, "str_hash"), name) == 0;
}

void user_hashes_add_arguments(const user_hashes *self, const arm_spec *spec, GStrvBuilder *argv) {
    for (guint i = 0; i < self->paths->len && !spec->is_interpreter; i++) {
        const named_text *path = named_text_at(self->paths, i);
        g_autofree char *text = g_strconcat(path->name, "=", path->text, NULL);
        if (user_hashes_in_use(spec, path->name))
            g_strv_builder_add_many(argv, "--hash", text, NULL);
    }
}

void user_hashes_add_to_class(const user_hashes *self, const arm_spec *spec, GString *text) {
    for (guint i = 0; i < self->digests->len; i++)
        if (user_hashes_in_use(spec, named_text_at(self->digests, i)->name))
            g_string_append_printf(text, ":sha256=%.16s", named_text_at(self->digests, i)->text);
}

void user_hashes_store(const user_hashes *self, const arm_spec *spec, results_run *run) {
    for (guint i = 0; i < self->digests->len; i++) {
        const named_text *digest = named_text_at(self->digests, i);
        g_autofree char *key = g_strconcat("hash.", digest->name, NULL);
        if (!user_hashes_in_use(spec, digest->name))
            continue;
        results_set_context(run, key, digest->text);
        results_add_note(
            run,
            "A hash from `--hash` is called through a pointer, and the default ones directly.");
    }
}
