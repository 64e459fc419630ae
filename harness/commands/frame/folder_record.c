#include "folder_record.h"

#include "context.h"
#include "json_file.h"
#include "publication.h"

#include <string.h>
#include <sys/stat.h>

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
    /* Emptying a folder with a glob leaves the record behind. */
    if (json_member_text(root, "kind") == NULL ||
        (!folder_holds(folder, RESULTS_FILE) && !folder_holds(folder, "report.html")))
        return self;
    self->kind = g_strdup(json_member_text(root, "kind"));
    self->is_copy = json_member_flag(root, "copy");
    confirm_results(self, folder);
    return self;
}

static json_object *names_to_json(GHashTable *names) {
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
    json_object *list = json_object_new_array();
    for (const GList *each = sorted; each != NULL; each = each->next)
        json_object_array_add(list, json_object_new_string(each->data));
    return list;
}

char *folder_record_text(const folder_record *self) {
    g_autoptr(json_object) root = json_object_new_object();
    json_add_text(root, "format", RECORD_FORMAT);
    json_add_number(root, "version", 1);
    json_add_text(root, "kind", self->kind);
    json_add_flag(root, "copy", self->is_copy);
    json_object_object_add(root, "files", names_to_json(self->files));
    json_object_object_add(root, "exports", names_to_json(self->exports));
    return json_to_indented_text(root);
}

void folder_record_free(folder_record *self) {
    g_free(self->kind);
    g_hash_table_unref(self->files);
    g_hash_table_unref(self->exports);
    g_free(self);
}
