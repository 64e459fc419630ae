/* A document's dealings with the disk: what it reads from share/objbench, and what it writes. */
#include "blocks.h"
#include "errors.h"
#include "output_file.h"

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

void document_draw_figures(document *doc) {
    g_autofree char *last_cause = NULL;
    for (guint i = 0; i < doc->blocks->len; i++) {
        block *figure = block_at(doc, i);
        if (figure->deferred.data == NULL)
            continue;
        g_autoptr(GError) error = NULL;
        figure->svg = figure->deferred.draw(figure->deferred.data, &error);
        figure->deferred.release(g_steal_pointer(&figure->deferred.data));
        if (error == NULL || g_strcmp0(error->message, last_cause) == 0)
            continue;
        g_free(last_cause);
        last_cause = g_strdup(error->message);
        g_printerr("objbench: warning: plots are left out: %s\n", last_cause);
        g_autofree char *warning = g_strdup_printf("Plots are left out: %s.", last_cause);
        g_free(figure->text);
        figure->text = block_clean_text(warning);
        figure->kind = BLOCK_WARNING;
    }
}

bool document_write(document *doc, const char *folder, GError **error) {
    if (!output_make_folder(folder, error))
        return false;
    document_draw_figures(doc);
    for (guint i = 0; i < doc->blocks->len; i++) {
        const block *figure = block_at(doc, i);
        if (figure->svg == NULL)
            continue;
        g_autofree char *name = g_strconcat(figure->label, ".svg", NULL);
        if (!output_write_in(folder, name, figure->svg, error))
            return false;
    }
    g_autofree char *markdown = document_to_markdown(doc, true);
    if (!output_write_in(folder, "report.md", markdown, error))
        return false;
    g_autofree char *html = document_to_html(doc, error);
    return html != NULL && output_write_in(folder, "report.html", html, error);
}
