#include "folder_record.h"

#include "context.h"
#include "json_file.h"
#include "publication.h"

#include <string.h>
#include <sys/stat.h>

#define RECORD_FILE ".objbench-files"
/* Every page that objbench has ever written holds this, in its style sheet. */
#define PAGE_MARK ".very-good {"
/* How our summary, our JSON and our figures begin. */
#define OUR_OPENINGS                                                                               \
    "\\A(workload,arm,ns_per_op,|\\{\\s*\"format\": *\"objbench-|<\\?xml[^>]*>\\s*<svg font-family=\"Helvetica, Arial, sans-serif\")"
/* Each of our exports holds one of these. */
#define EXPORT_MARKS                                                                               \
    "\"executable\": \"objbench\"|\"objbench_\\w+\": |\"extra\": \"(high|low)er is better; |-(high|low)er-is-better\": "
#define RECORD_FORMAT "objbench-files"

bool folder_holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    return lstat(path, &status) == 0;
}

/* A folder may come from anywhere, so its record cannot name a file outside it. */
static void read_names(json_object *list, GHashTable *names) {
    for (size_t i = 0; i < json_length(list); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(list, i));
        if (name != NULL && strchr(name, '/') == NULL)
            g_hash_table_add(names, g_strdup(name));
    }
}

/* Empty if it is not a file that can be read. */
static char *text_of(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    bool read =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, NULL, NULL);
    return read ? text : g_strdup("");
}

static void add_if_held(const char *folder, const char *name, GHashTable *files) {
    if (folder_holds(folder, name))
        g_hash_table_add(files, g_strdup(name));
}

/* A flame graph has its stacks beside it. */
static void add_linked_figures(const char *folder, GHashTable *files) {
    g_autofree char *markdown = text_of(folder, "report.md");
    g_autoptr(GRegex) link =
        g_regex_new("^!\\[.*\\]\\((([^/()\n]+)-flame\\.svg|[^/()\n]+\\.svg)\\)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(link, markdown, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_hash_table_add(files, g_match_info_fetch(match, 1));
        g_autofree char *stem = g_match_info_fetch(match, 2);
        g_autofree char *stacks = g_strconcat(stem != NULL ? stem : "", ".folded", NULL);
        if (stem != NULL && *stem != '\0')
            add_if_held(folder, stacks, files);
    }
}

/* What the first release kept beside its page, and no redraw writes. */
static void add_attachments(const char *folder, const char *kind, GHashTable *files) {
    static const struct {
        /* The others are ours only if the first is there. */
        const char *kind, *names[4];
    } kept[] = {{"gate", {"control.json", "old.json", "new.json"}},
                {"live", {"live.json", "program.stdout", "program.stderr"}}};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_str_equal(kind, kept[i].kind) && folder_holds(folder, kept[i].names[0]))
            for (const char *const *name = kept[i].names; *name != NULL; name++)
                add_if_held(folder, *name, files);
}

static void infer(folder_record *self, const char *folder) {
    g_autofree char *file = NULL, *page = text_of(folder, "report.html");
    g_autoptr(results_run) run = stored_results_read(folder, &file, NULL);
    if (run == NULL && strstr(page, "<title>objbench history</title>") == NULL)
        return;
    self->kind = g_strdup(run != NULL ? results_kind(run) : HISTORY_KIND);
    self->is_copy = run == NULL || results_context(run, "shards") != NULL;
    if (run != NULL)
        g_hash_table_add(self->files, g_path_get_basename(file));
    self->is_inferred = true;
    self->has_our_page = strstr(page, PAGE_MARK) != NULL;
    if (!self->has_our_page)
        return;
    add_linked_figures(folder, self->files);
    add_attachments(folder, self->kind, self->files);
}

/* Since the record was written, someone may have put another file in the place of our results. */
static void confirm_results(folder_record *self, const char *folder) {
    g_autofree char *path = g_build_filename(folder, RESULTS_FILE, NULL), *file = NULL;
    if (!g_hash_table_contains(self->files, RESULTS_FILE) ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(results_run) run = stored_results_read(path, &file, NULL);
    if (run == NULL) {
        g_hash_table_remove(self->files, RESULTS_FILE);
    } else if (!g_str_equal(self->kind, results_kind(run))) {
        results_set_text(&self->kind, results_kind(run));
        self->is_copy = false;
    }
}

folder_record *folder_record_read(const char *folder) {
    folder_record *self = g_new0(folder_record, 1);
    self->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->exports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *path = g_build_filename(folder, RECORD_FILE, NULL);
    g_autoptr(json_object) root = json_file_read(path, NULL);
    read_names(json_member(root, "exports", json_type_array), self->exports);
    read_names(json_member(root, "files", json_type_array), self->files);
    if (json_member_text(root, "kind") == NULL) {
        infer(self, folder);
        return self;
    }
    /* Emptying a folder with a glob leaves the record behind. */
    if (!folder_holds(folder, RESULTS_FILE) && !folder_holds(folder, "report.html"))
        return self;
    self->kind = g_strdup(json_member_text(root, "kind"));
    self->is_copy = json_member_flag(root, "copy");
    confirm_results(self, folder);
    return self;
}

/* Without a record, a file is ours if it lies beside our page, or reads as ours do. */
bool folder_record_is_users(const folder_record *self, const char *folder, const char *name) {
    if (g_hash_table_contains(self->files, name) || !folder_holds(folder, name) ||
        self->has_our_page)
        return false;
    g_autofree char *text = text_of(folder, name);
    return !self->is_inferred || !g_regex_match_simple(OUR_OPENINGS, text, G_REGEX_RAW, 0);
}

/* The first release recorded none. */
bool folder_record_is_users_export(const folder_record *self, const char *folder,
                                   const char *name) {
    if (g_hash_table_contains(self->exports, name) || !folder_holds(folder, name))
        return false;
    g_autofree char *text = text_of(folder, name);
    return !g_regex_match_simple(EXPORT_MARKS, text, G_REGEX_RAW, 0);
}

static json_object *names_to_json(GHashTable *names) {
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
    json_object *list = json_object_new_array();
    for (const GList *each = sorted; each != NULL; each = each->next)
        json_object_array_add(list, json_object_new_string(each->data));
    return list;
}

bool folder_record_write(const folder_record *self, const char *folder, GError **error) {
    g_autoptr(json_object) root = json_object_new_object();
    json_add_text(root, "format", RECORD_FORMAT);
    json_add_number(root, "version", 1);
    json_add_text(root, "kind", self->is_inferred ? NULL : self->kind);
    json_add_flag(root, "copy", self->is_copy);
    json_object_object_add(root, "files", names_to_json(self->files));
    json_object_object_add(root, "exports", names_to_json(self->exports));
    g_autofree char *path = g_build_filename(folder, RECORD_FILE, NULL);
    return json_file_write(root, path, error);
}

void folder_record_free(folder_record *self) {
    g_free(self->kind);
    g_hash_table_unref(self->files);
    g_hash_table_unref(self->exports);
    g_free(self);
}
