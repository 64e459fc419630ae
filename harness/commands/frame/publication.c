/* One rule for every command: a folder holds one kind of results. New results replace whole older
 * ones of their kind, stale files included, and nothing else is ever replaced or removed. */
#include "publication.h"

#include "child.h"
#include "context.h"
#include "errors.h"
#include "folder_record.h"
#include "json_file.h"
#include "output_file.h"
#include "resources.h"
#include "results_check.h"
#include "results_json.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define DATED_PARENT "results"
#define LATEST DATED_PARENT "/latest"

/* The descriptor of a folder that no other objbench may write to meanwhile, or -1. */
typedef int folder_lock;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(folder_lock, close, -1)

struct output_folder {
    folder_lock lock;
    const result_kind *kind;
    /* NULL if nothing is to be written. */
    char *path;
    char *command;
    bool is_dated, is_quiet;
    GHashTable *attachments;
};

/* What to do with the results that a folder holds. */
typedef enum { STORE_MEASURED, STORE_COPY, KEEP_STORED } storing;

GHashTable *publication_files_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

void publication_add_text(publication *self, const char *name, char *text) {
    g_hash_table_insert(self->files, g_strdup(name), g_bytes_new_take(text, strlen(text)));
}

void publication_add_json(publication *self, const char *name, json_object *root) {
    publication_add_text(self, name, json_to_indented_text(root));
    json_object_put(root);
}

static void publication_clear(publication *self) {
    g_clear_pointer(&self->page, document_free);
    g_clear_pointer(&self->brief, document_free);
    g_free(self->last_line);
    g_hash_table_unref(self->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(publication, publication_clear)

/* Makes STEM, or else STEM-2, STEM-3 and so on; with `always_numbered`, it starts at STEM-1. */
static char *make_new_folder(const char *stem, bool always_numbered, GError **error) {
    for (int attempt = 1;; attempt++) {
        g_autofree char *path = attempt == 1 && !always_numbered
                                    ? g_strdup(stem)
                                    : g_strdup_printf("%s-%d", stem, attempt);
        if (g_mkdir(path, 0777) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST) {
            (void)fail_run(error, "cannot create the folder '%s': %s", path, g_strerror(errno));
            return NULL;
        }
    }
}

static bool make_writable(const char *folder, GError **error) {
    return (g_mkdir_with_parents(folder, 0777) == 0 && g_access(folder, W_OK | X_OK) == 0) ||
           fail_input(error, "cannot write to the folder '%s': %s; name another with --out", folder,
                      g_strerror(errno));
}

/* Where a file system has no such locks, it stays unlocked. */
static bool take_folder(const char *folder, folder_lock *lock, GError **error) {
    if (!make_writable(folder, error))
        return false;
    *lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return flock(*lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           fail_input(
               error,
               "another objbench is writing to %s; wait for it, or name another folder with --out",
               folder);
}

static bool is_users(GHashTable *ours, const char *folder, const char *name) {
    return !g_hash_table_contains(ours, name) && folder_holds(folder, name);
}

static bool refuse_users_file(const char *folder, const char *name, GError **error) {
    return fail_input(
        error,
        "%s/%s would be replaced, and objbench did not write it or has no record of that; name another folder with --out",
        folder, name);
}

static bool check_folder(const char *folder, const char *kind, storing mode, GError **error) {
    g_autoptr(folder_record) record = folder_record_read(folder);
    if (mode != KEEP_STORED && record->kind != NULL &&
        (!g_str_equal(record->kind, kind) || (mode == STORE_COPY && !record->is_copy)))
        return fail_input(
            error, "%s holds %s%s, which would be lost; name another folder with --out", folder,
            g_str_equal(record->kind, HISTORY_KIND) ? "a " : "results of objbench ", record->kind);
    static const char *const always_written[] = {"report.html", "report.md", RESULTS_FILE};
    for (size_t i = 0; i < G_N_ELEMENTS(always_written) - (mode == KEEP_STORED); i++)
        if (is_users(record->files, folder, always_written[i]))
            return refuse_users_file(folder, always_written[i], error);
    return true;
}

static void ignore_signal(int number) {
    (void)number;
}

output_folder *output_folder_open(const result_kind *kind, const char *out, const char *command,
                                  GError **error) {
    g_autoptr(output_folder) self = g_new(output_folder, 1);
    *self = (output_folder){.lock = -1,
                            .kind = kind,
                            .path = g_strdup(out),
                            .command = g_strdup(command),
                            .attachments = publication_files_new()};
    if (kind->measures && !resources_check_open_files(error))
        return NULL;
    if (out != NULL && (!take_folder(out, &self->lock, error) ||
                        !check_folder(out, kind->name, STORE_MEASURED, error)))
        return NULL;
    if (out == NULL && !kind->needs_out) {
        g_autoptr(GDateTime) now = g_date_time_new_now_local();
        g_autofree char *stem = g_date_time_format(now, DATED_PARENT "/%Y-%m-%d_%H%M%S");
        if (!make_writable(DATED_PARENT, error) ||
            (self->path = make_new_folder(stem, false, error)) == NULL)
            return NULL;
        self->is_dated = true;
        if (!take_folder(self->path, &self->lock, error))
            return NULL;
    }
    if (kind->measures) {
        interrupts_catch();
        /* A reader that left must not cost the measurement. Children would inherit SIG_IGN. */
        sigaction(SIGPIPE, &(struct sigaction){.sa_handler = ignore_signal, .sa_flags = SA_RESTART},
                  NULL);
    }
    return g_steal_pointer(&self);
}

void output_folder_free(output_folder *self) {
    if (self == NULL)
        return;
    if (self->is_dated)
        g_rmdir(self->path);
    if (self->lock >= 0)
        close(self->lock);
    g_free(self->path);
    g_free(self->command);
    g_hash_table_unref(self->attachments);
    g_free(self);
}

void output_folder_attach(output_folder *self, const char *name, GBytes *bytes) {
    g_hash_table_insert(self->attachments, g_strdup(name), bytes);
}

void output_folder_keep_quiet(output_folder *self) {
    self->is_quiet = true;
}

/* Adds the files' names to `names`, which is one of the record's sets. */
static bool write_with_record(const char *folder, GHashTable *files, const folder_record *record,
                              GHashTable *names, GError **error) {
    g_autoptr(GList) written = g_hash_table_get_keys(files);
    for (const GList *each = written; each != NULL; each = each->next)
        g_hash_table_add(names, g_strdup(each->data));
    publication_add_text(&(publication){.files = files}, RECORD_FILE, folder_record_text(record));
    bool is_written = output_write_all(folder, files, error);
    g_hash_table_remove(files, RECORD_FILE);
    return is_written;
}

static bool write_files(const char *folder, const char *kind, GHashTable *files, storing mode,
                        GError **error) {
    g_autoptr(folder_record) record = folder_record_read(folder);
    results_set_text(&record->kind, kind);
    /* A redraw removes nothing: an old flame graph, say, cannot be drawn again. */
    if (mode == KEEP_STORED)
        return write_with_record(folder, files, record, record->files, error);
    g_autoptr(GHashTable) earlier = record->files;
    record->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    record->is_copy = mode == STORE_COPY;
    if (!write_with_record(folder, files, record, record->files, error))
        return false;
    g_autoptr(GList) names = g_hash_table_get_keys(earlier);
    for (const GList *each = names; each != NULL; each = each->next) {
        g_autofree char *path = g_build_filename(folder, each->data, NULL);
        if (!g_hash_table_contains(files, each->data))
            g_unlink(path);
    }
    return true;
}

/* The names of figures are known only now, when it is too late to refuse. */
static char *choose_folder(const char *out, const char *kind, GHashTable *files, bool went_well,
                           GError **error) {
    g_autoptr(folder_record) record = folder_record_read(out);
    const char *aside = !went_well && record->kind != NULL ? "incomplete" : NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *name; aside == NULL && g_hash_table_iter_next(&each, &name, NULL);) {
        if (!is_users(record->files, out, name))
            continue;
        g_printerr(
            "objbench: warning: objbench did not write %s/%s, so the report goes to a folder beside it\n",
            out, (char *)name);
        aside = kind;
    }
    g_autofree char *stem = aside != NULL ? g_build_filename(out, aside, NULL) : NULL;
    return aside != NULL ? make_new_folder(stem, true, error) : g_strdup(out);
}

static void point_latest_at(const char *folder) {
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *link = g_strconcat(DATED_PARENT "/.latest-", name, NULL);
    bool is_users_own =
        folder_holds(DATED_PARENT, "latest") && !g_file_test(LATEST, G_FILE_TEST_IS_SYMLINK);
    if (is_users_own || symlink(name, link) != 0 || g_rename(link, LATEST) != 0) {
        g_printerr("objbench: cannot update " LATEST ": %s\n",
                   is_users_own ? "it is not a link" : g_strerror(errno));
        g_unlink(link);
    }
}

/* Returns the folder that got the files. A page that cannot be made does not hold back the rest. */
static char *store(publication *drawn, const char *out, const char *kind, storing mode,
                   bool went_well, GError **error) {
    g_autoptr(GError) problem = NULL;
    if (drawn->page != NULL)
        document_to_files(drawn->page, drawn->files, &problem);
    g_autofree char *folder = choose_folder(out, kind, drawn->files, went_well, error);
    if (folder == NULL || !write_files(folder, kind, drawn->files, mode, error))
        return NULL;
    if (problem == NULL)
        return g_steal_pointer(&folder);
    g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

static void print(const publication *drawn, const char *folder, bool is_quiet) {
    if (!is_quiet && drawn->page != NULL)
        document_print(drawn->brief != NULL ? drawn->brief : drawn->page);
    if (!is_quiet && (drawn->last_line != NULL || folder != NULL))
        g_print("\n");
    if (!is_quiet && drawn->last_line != NULL)
        g_print("%s\n", drawn->last_line);
    g_autofree char *page = folder != NULL ? g_build_filename(folder, "report.html", NULL) : NULL;
    if (page != NULL && drawn->page != NULL)
        (is_quiet ? g_printerr : g_print)("Report: %s\n", page);
}

static bool pass_on(const GError *failure, GError **error) {
    if (failure != NULL)
        g_propagate_error(error, g_error_copy(failure));
    return failure == NULL;
}

bool publish_results(output_folder *self, results_run *run, const GError *failure, GError **error) {
    if (failure != NULL && run->rows->len == 0)
        return pass_on(failure, error);
    g_autoptr(GError) untrue = NULL;
    results_check_measured(run, &untrue);
    failure = failure != NULL ? failure : untrue;
    results_set_kind(run, self->kind->name);
    if (results_context(run, "objbench_version") == NULL)
        results_set_context(run, "objbench_version", OBJBENCH_VERSION);
    if (self->command != NULL)
        results_set_context(run, "command", self->command);

    g_auto(publication) drawn = {.files = g_hash_table_ref(self->attachments)};
    g_autoptr(GError) undrawn = NULL, unwritten = NULL;
    self->kind->draw(run, &drawn, &undrawn);
    g_autofree char *folder = NULL;
    if (self->path != NULL) {
        publication_add_text(&drawn, RESULTS_FILE, results_to_text(run));
        folder = store(&drawn, self->path, self->kind->name, STORE_MEASURED, failure == NULL,
                       &unwritten);
    }
    /* Results that went badly do not take the place of whole ones. */
    if (self->is_dated && folder != NULL && undrawn == NULL &&
        (failure == NULL || !g_file_test(LATEST, G_FILE_TEST_EXISTS)))
        point_latest_at(folder);
    print(&drawn, folder, self->is_quiet);
    if (unwritten != NULL)
        return fail_run(error, "%s", unwritten->message);
    return pass_on(failure != NULL ? failure : undrawn, error);
}

/* Whether the folder holds these very results, as their file or as a copy of it. */
static bool holds_the_same(const char *folder, const char *results_text) {
    g_autofree char *file = NULL;
    g_autoptr(results_run) held = stored_results_read(folder, &file, NULL);
    g_autofree char *text = held != NULL ? results_to_text(held) : NULL;
    return g_strcmp0(text, results_text) == 0;
}

static bool store_and_print(publication *drawn, const char *out, const char *kind, storing mode,
                            GError **error) {
    g_auto(folder_lock) lock = -1;
    if (out != NULL && (!take_folder(out, &lock, error) || !check_folder(out, kind, mode, error)))
        return false;
    g_autofree char *folder = out != NULL ? store(drawn, out, kind, mode, true, error) : NULL;
    print(drawn, folder, false);
    if (out == NULL)
        g_printerr("objbench: add --out DIR to write the whole report, with its plots\n");
    return out == NULL || folder != NULL;
}

bool publish_again(const results_run *run, const char *source, const char *out, GError **error) {
    const result_kind *kind = result_kind_of(run, error);
    g_auto(publication) drawn = {.files = publication_files_new()};
    if (kind == NULL || !kind->draw(run, &drawn, error))
        return false;
    g_autofree char *text = results_to_text(run);
    bool in_place = out != NULL && source != NULL && holds_the_same(out, text);
    if (!in_place)
        publication_add_text(&drawn, RESULTS_FILE, g_steal_pointer(&text));
    else if (kind->own_file != NULL && g_str_has_suffix(source, kind->own_file))
        g_hash_table_remove(drawn.files, kind->own_file);
    return store_and_print(&drawn, out, kind->name, in_place ? KEEP_STORED : STORE_COPY, error);
}

bool publish_page(document *page, const char *kind, const char *out, GError **error) {
    g_autoptr(GHashTable) files = publication_files_new();
    return store_and_print(&(publication){.page = page, .files = files}, out, kind, STORE_COPY,
                           error);
}

bool publish_exports(GHashTable *files, const char *out, GError **error) {
    g_auto(folder_lock) lock = -1;
    if (!take_folder(out, &lock, error))
        return false;
    g_autoptr(folder_record) record = folder_record_read(out);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (const GList *each = names; each != NULL; each = each->next)
        if (is_users(record->exports, out, each->data))
            return refuse_users_file(out, each->data, error);
    return write_with_record(out, files, record, record->exports, error);
}
