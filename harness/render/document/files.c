/* A document's dealings with the disk: what it reads from share/objbench, and what it writes. */
#include "blocks.h"
#include "errors.h"

#include <string.h>

static char *share_folder;

void document_set_share_folder(const char *folder) {
    g_free(share_folder);
    share_folder = g_strdup(folder);
}

char *document_read_shared(const char *folder, const char *name, GError **error) {
    g_assert(share_folder != NULL);
    g_autofree char *path = g_build_filename(share_folder, folder, name, NULL);
    g_autoptr(GError) cause = NULL;
    char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, &cause))
        (void)fail_run(error, "%s; reinstall objbench", cause->message);
    return text;
}

static void replace_with_text(block *figure, block_kind kind, const char *text) {
    g_free(figure->text);
    figure->text = block_clean_text(text);
    figure->kind = kind;
}

static void explain_failure(block *figure, const char *cause, GHashTable *causes) {
    if (!g_hash_table_add(causes, g_strdup(cause))) {
        g_autofree char *note = g_strdup_printf("The plot `%s` is left out.", figure->label);
        replace_with_text(figure, BLOCK_NOTE, note);
        return;
    }
    g_printerr("objbench: warning: plots are left out: %s\n", cause);
    g_autofree char *warning = g_strdup_printf("Plots are left out: %s.", cause);
    replace_with_text(figure, BLOCK_WARNING, warning);
}

void document_draw_figures(document *doc) {
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < doc->blocks->len; i++)
        if (block_at(doc, i)->deferred.data != NULL)
            g_ptr_array_add(waiting, block_at(doc, i));
    if (waiting->len == 0)
        return;
    g_autofree figure_drawing *drawings = g_new0(figure_drawing, waiting->len);
    for (guint i = 0; i < waiting->len; i++)
        drawings[i].data = ((block *)waiting->pdata[i])->deferred.data;
    ((block *)waiting->pdata[0])->deferred.draw(drawings, waiting->len);

    g_autoptr(GHashTable) causes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < waiting->len; i++) {
        block *figure = waiting->pdata[i];
        figure->svg = drawings[i].svg;
        figure->deferred.release(g_steal_pointer(&figure->deferred.data));
        if (drawings[i].error != NULL)
            explain_failure(figure, drawings[i].error->message, causes);
        g_clear_error(&drawings[i].error);
    }
}

static void add_file(GHashTable *files, char *name, char *text) {
    g_hash_table_insert(files, name, g_bytes_new_take(text, strlen(text)));
}

bool document_to_files(document *doc, GHashTable *files, GError **error) {
    document_draw_figures(doc);
    for (guint i = 0; i < doc->blocks->len; i++) {
        const block *figure = block_at(doc, i);
        if (figure->svg != NULL)
            add_file(files, g_strconcat(figure->label, ".svg", NULL), g_strdup(figure->svg));
    }
    add_file(files, g_strdup("report.md"), document_to_markdown(doc, true));
    char *html = document_to_html(doc, error);
    if (html != NULL)
        add_file(files, g_strdup("report.html"), html);
    return html != NULL;
}
