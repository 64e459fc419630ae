/* Builds a document's blocks. */
#include "blocks.h"
#include "plain_text.h"

#include <string.h>

#define MAX_FIGURE_NAME 80

char *block_clean_text(const char *text) {
    return text != NULL ? plain_text(text, "") : NULL;
}

G_GNUC_PRINTF(1, 0)
static char *clean_printf(const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return block_clean_text(text);
}

static void free_block(void *data) {
    block *item = data;
    if (item->deferred.data != NULL)
        item->deferred.release(item->deferred.data);
    if (item->table != NULL) {
        g_array_unref(item->table->columns);
        g_array_unref(item->table->rows);
        g_free(item->table);
    }
    g_free(item->text);
    g_free(item->label);
    g_free(item->svg);
    g_free(item);
}

document *document_new(const char *title) {
    document *doc = g_new0(document, 1);
    doc->title = block_clean_text(title);
    doc->blocks = g_ptr_array_new_with_free_func(free_block);
    doc->figure_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return doc;
}

void document_free(document *doc) {
    if (doc == NULL)
        return;
    g_free(doc->title);
    g_free(doc->subtitle);
    g_ptr_array_unref(doc->blocks);
    g_hash_table_unref(doc->figure_names);
    g_free(doc);
}

/* Takes text. */
static block *add_block(document *doc, block_kind kind, char *text) {
    block *item = g_new0(block, 1);
    item->kind = kind;
    item->text = text;
    g_ptr_array_add(doc->blocks, item);
    return item;
}

bool block_is(const document *doc, gint64 index, block_kind kind) {
    return index >= 0 && index < doc->blocks->len && block_at(doc, (guint)index)->kind == kind;
}

void document_subtitle(document *doc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_free(doc->subtitle);
    doc->subtitle = clean_printf(format, arguments);
    va_end(arguments);
}

void document_heading(document *doc, int level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_block(doc, level <= 1 ? BLOCK_HEADING : BLOCK_SUBHEADING, clean_printf(format, arguments))
        ->is_folded = level <= 1 && doc->folds_sections;
    va_end(arguments);
}

void document_paragraph(document *doc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_block(doc, BLOCK_PARAGRAPH, clean_printf(format, arguments));
    va_end(arguments);
}

void document_note(document *doc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_block(doc, BLOCK_NOTE, clean_printf(format, arguments));
    va_end(arguments);
}

void document_item(document *doc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_block(doc, BLOCK_ITEM, clean_printf(format, arguments));
    va_end(arguments);
}

void document_finding(document *doc, const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_block(doc, BLOCK_FINDING, clean_printf(format, arguments))->label = block_clean_text(label);
    va_end(arguments);
}

void document_warning(document *doc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_block(doc, BLOCK_WARNING, clean_printf(format, arguments));
    va_end(arguments);
}

void document_code(document *doc, const char *text) {
    add_block(doc, BLOCK_CODE, g_strchomp(plain_text(text, "\n\t")));
}

void document_begin_fold(document *doc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_block(doc, BLOCK_FOLD_BEGIN, clean_printf(format, arguments));
    va_end(arguments);
}

void document_end_fold(document *doc) {
    add_block(doc, BLOCK_FOLD_END, NULL);
}

void document_fold_sections(document *doc) {
    doc->folds_sections = true;
}

static block *add_figure(document *doc, const char *name, const char *caption) {
    g_autofree char *stem = g_ascii_strdown(name, (gssize)MIN(strlen(name), MAX_FIGURE_NAME));
    g_strcanon(stem, G_CSET_a_2_z G_CSET_DIGITS "_", '-');
    char *unique = g_strdup(stem);
    for (unsigned copy = 2; g_hash_table_contains(doc->figure_names, unique); copy++) {
        g_free(unique);
        unique = g_strdup_printf("%s-%u", stem, copy);
    }
    g_hash_table_add(doc->figure_names, unique);
    block *figure = add_block(doc, BLOCK_FIGURE, block_clean_text(caption));
    figure->label = g_strdup(unique);
    return figure;
}

void document_figure(document *doc, const char *name, const char *caption, const char *svg) {
    add_figure(doc, name, caption)->svg = g_strdup(svg);
}

void document_defer_figure(document *doc, const char *name, const char *caption,
                           deferred_figure figure) {
    add_figure(doc, name, caption)->deferred = figure;
}

static void clear_column(void *data) {
    g_free(((block_column *)data)->title);
}

static void clear_cell(void *data) {
    block_cell *cell = data;
    g_free(cell->text);
    g_free(cell->detail);
}

static void clear_row(void *data) {
    block_row *row = data;
    g_free(row->group);
    g_array_unref(row->cells);
}

document_table *document_add_table(document *doc) {
    document_table *table = g_new0(document_table, 1);
    table->columns = g_array_new(false, false, sizeof(block_column));
    table->rows = g_array_new(false, false, sizeof(block_row));
    g_array_set_clear_func(table->columns, clear_column);
    g_array_set_clear_func(table->rows, clear_row);
    add_block(doc, BLOCK_TABLE, NULL)->table = table;
    return table;
}

void table_column(document_table *table, const char *title, column_alignment alignment) {
    block_column column = {block_clean_text(title), alignment};
    g_array_append_val(table->columns, column);
}

void table_group(document_table *table, const char *title) {
    block_row row = {block_clean_text(title), g_array_new(false, false, sizeof(block_cell))};
    g_array_set_clear_func(row.cells, clear_cell);
    g_array_append_val(table->rows, row);
}

void table_row(document_table *table) {
    table_group(table, NULL);
}

static GArray *last_cells(const document_table *table) {
    g_assert(table->rows->len > 0);
    return g_array_index(table->rows, block_row, table->rows->len - 1).cells;
}

void table_cell(document_table *table, cell_style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    block_cell cell = {.text = clean_printf(format, arguments), .style = style};
    va_end(arguments);
    g_array_append_val(last_cells(table), cell);
}

void table_detail(document_table *table, const char *format, ...) {
    GArray *cells = last_cells(table);
    g_assert(cells->len > 0);
    block_cell *cell = &g_array_index(cells, block_cell, cells->len - 1);
    va_list arguments;
    va_start(arguments, format);
    g_free(cell->detail);
    cell->detail = clean_printf(format, arguments);
    va_end(arguments);
}

block_cell block_cell_at(const block_row *row, guint column) {
    if (column < row->cells->len)
        return g_array_index(row->cells, block_cell, column);
    return (block_cell){.text = ""};
}

/* A backtick inside a word belongs to a user's name, and closes nothing. */
static const char *closing_backtick(const char *opening) {
    for (const char *c = opening + 1; *c != '\0'; c++)
        if (*c == '`' && c > opening + 1 && c[1] != '`' && !g_ascii_isalnum(c[1]))
            return c;
    return NULL;
}

void block_each_span(const char *text, GString *out,
                     void (*append)(GString *out, const char *span, bool is_code)) {
    const char *opening, *closing;
    while ((opening = strchr(text, '`')) != NULL && (closing = closing_backtick(opening)) != NULL) {
        g_autofree char *plain = g_strndup(text, (gsize)(opening - text));
        g_autofree char *code = g_strndup(opening + 1, (gsize)(closing - opening - 1));
        append(out, plain, false);
        append(out, code, true);
        text = closing + 1;
    }
    append(out, text, false);
}
