/* Renders a document as one page that needs no other file. */
#include "blocks.h"

#include <string.h>

/* A table with more columns than these is set tighter, and then scrolls sideways. */
#define ROOMY_COLUMNS 9
#define FITTING_COLUMNS 16

static void append_escaped(GString *html, const char *text) {
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_string_append(html, escaped);
}

static void append_span(GString *html, const char *span, bool is_code) {
    g_string_append(html, is_code ? "<code>" : "");
    append_escaped(html, span);
    g_string_append(html, is_code ? "</code>" : "");
}

static void append_element(GString *html, const char *opening, const char *text,
                           const char *closing) {
    g_string_append(html, opening);
    block_each_span(text, html, append_span);
    g_string_append(html, closing);
}

static void append_cell(GString *html, block_cell cell, column_alignment alignment) {
    static const char *const classes[] = {
        [CELL_PLAIN] = "",         [CELL_STRONG] = " strong",
        [CELL_MUTED] = " muted",   [CELL_UNRESOLVED] = " unresolved",
        [CELL_GOOD] = " good",     [CELL_VERY_GOOD] = " very-good",
        [CELL_BAD] = " bad",       [CELL_VERY_BAD] = " very-bad",
        [CELL_WARNING] = " doubt",
    };
    g_string_append_printf(html, "<td class=\"%c%s\">", alignment == ALIGN_LEFT ? 'l' : 'r',
                           classes[cell.style]);
    append_escaped(html, cell.text);
    if (cell.detail != NULL) {
        g_string_append(html, " <small>");
        append_escaped(html, cell.detail);
        g_string_append(html, "</small>");
    }
    g_string_append(html, "</td>");
}

static void append_table(GString *html, const document_table *table) {
    guint width = table->columns->len;
    g_string_append_printf(html, "<div class=\"table%s%s\"><table>\n<thead><tr>",
                           width > ROOMY_COLUMNS ? " dense" : "",
                           width > FITTING_COLUMNS ? " scrolls" : "");
    for (guint c = 0; c < width; c++) {
        block_column column = g_array_index(table->columns, block_column, c);
        g_string_append_printf(html, "<th class=\"%c\">",
                               column.alignment == ALIGN_LEFT ? 'l' : 'r');
        append_escaped(html, column.title);
        g_string_append(html, "</th>");
    }
    g_string_append(html, "</tr></thead>\n<tbody>\n");
    for (guint r = 0; r < table->rows->len; r++) {
        const block_row *row = &g_array_index(table->rows, block_row, r);
        g_string_append(html, "<tr>");
        if (row->group != NULL) {
            g_string_append_printf(html, "<th class=\"l group\" colspan=\"%u\">", width);
            append_escaped(html, row->group);
            g_string_append(html, "</th>");
        }
        for (guint c = 0; row->group == NULL && c < width; c++)
            append_cell(html, block_cell_at(row, c),
                        g_array_index(table->columns, block_column, c).alignment);
        g_string_append(html, "</tr>\n");
    }
    g_string_append(html, "</tbody></table></div>\n");
}

/* Figures share the page's ids, so each one's ids get its place in the document as a prefix. */
static void append_figure(GString *html, const block *figure, guint index) {
    const char *start = figure->svg != NULL ? strstr(figure->svg, "<svg") : NULL;
    if (start == NULL)
        return;
    static const char id_or_reference[] = "(?: id=[\"']|href=[\"']#|url\\(#)\\K(?=[^<>]*>)";
    g_autoptr(GRegex) ids = g_regex_new(id_or_reference, G_REGEX_RAW, 0, NULL);
    g_autofree char *prefix = g_strdup_printf("f%u-", index);
    g_autofree char *svg = g_regex_replace_literal(ids, start, -1, 0, prefix, 0, NULL);
    g_string_append_printf(html, "<figure>\n%s", svg);
    if (figure->text != NULL)
        append_element(html, "<figcaption>", figure->text, "</figcaption>");
    g_string_append(html, "</figure>\n");
}

static void append_block(GString *html, const document *doc, guint index) {
    const block *item = block_at(doc, index);
    bool first = !block_is(doc, (gint64)index - 1, item->kind);
    bool last = !block_is(doc, index + 1, item->kind);
    switch (item->kind) {
    case BLOCK_HEADING:
        if (item->is_folded) {
            /* A link to what is inside a fold opens it. */
            append_element(html, "<details class=\"section\"><summary><h2>", item->text,
                           "</h2></summary>\n");
            g_string_append_printf(html, "<div id=\"section-%u\"></div>\n", index);
            break;
        }
        g_string_append_printf(html, "<h2 id=\"section-%u\">", index);
        append_element(html, "", item->text, "</h2>\n");
        break;
    case BLOCK_SUBHEADING:
        append_element(html, "<h3>", item->text, "</h3>\n");
        break;
    case BLOCK_PARAGRAPH:
        append_element(html, "<p>", item->text, "</p>\n");
        break;
    case BLOCK_NOTE:
        append_element(html, "<p class=\"note\">", item->text, "</p>\n");
        break;
    case BLOCK_ITEM:
        append_element(html, first ? "<ul>\n<li>" : "<li>", item->text,
                       last ? "</li>\n</ul>\n" : "</li>\n");
        break;
    case BLOCK_FINDING:
        append_element(html, first ? "<dl class=\"findings\">\n<dt>" : "<dt>", item->label,
                       "</dt>\n");
        append_element(html, "<dd>", item->text, last ? "</dd>\n</dl>\n" : "</dd>\n");
        break;
    case BLOCK_WARNING:
        append_element(html, "<p class=\"warning\">", item->text, "</p>\n");
        break;
    case BLOCK_CODE:
        g_string_append(html, "<pre>");
        append_escaped(html, item->text);
        g_string_append(html, "</pre>\n");
        break;
    case BLOCK_FOLD_BEGIN:
        append_element(html, "<details><summary>", item->text, "</summary>\n");
        break;
    case BLOCK_FOLD_END:
        g_string_append(html, "</details>\n");
        break;
    case BLOCK_FIGURE:
        append_figure(html, item, index);
        break;
    case BLOCK_TABLE:
        append_table(html, item->table);
        break;
    }
}

static void append_header(GString *html, const document *doc) {
    append_element(html, "<header>\n<h1>", doc->title, "</h1>\n");
    if (doc->subtitle != NULL)
        append_element(html, "<p>", doc->subtitle, "</p>\n");
    g_string_append(html, "<nav>\n");
    for (guint i = 0; i < doc->blocks->len; i++) {
        if (block_is(doc, i, BLOCK_HEADING)) {
            g_string_append_printf(html, "<a href=\"#section-%u\">", i);
            append_element(html, "", block_at(doc, i)->text, "</a>\n");
        }
    }
    g_string_append(html, "</nav>\n</header>\n");
}

static void append_body(GString *html, const document *doc) {
    append_header(html, doc);
    g_string_append(html, "<main>\n");
    bool in_section = false;
    for (guint i = 0; i < doc->blocks->len; i++) {
        if (block_at(doc, i)->is_folded && in_section)
            g_string_append(html, "</details>\n");
        in_section |= block_at(doc, i)->is_folded;
        append_block(html, doc, i);
    }
    g_string_append(html, in_section ? "</details>\n</main>" : "</main>");
}

char *document_to_html(document *doc, GError **error) {
    g_autofree char *skeleton = document_read_shared("page", "report.html", error);
    g_autofree char *style = skeleton ? document_read_shared("page", "report.css", error) : NULL;
    if (style == NULL)
        return NULL;
    document_draw_figures(doc);

    /* The skeleton is split before anything is put in, so no text can pose as a slot. */
    g_auto(GStrv) pieces = g_strsplit(skeleton, "@@", -1);
    GString *html = g_string_new(NULL);
    for (char **piece = pieces; *piece != NULL; piece++) {
        if (g_str_equal(*piece, "title"))
            append_escaped(html, doc->title);
        else if (g_str_equal(*piece, "style"))
            g_string_append(html, style);
        else if (g_str_equal(*piece, "body"))
            append_body(html, doc);
        else
            g_string_append(html, *piece);
    }
    return g_string_free(html, false);
}
