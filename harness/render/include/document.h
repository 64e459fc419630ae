/* A report before it has a format. Every string is plain text: it is copied, and the renderers
 * escape it. In headings, paragraphs, items and warnings, `backticks` mark code. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct document document;
typedef struct document_table document_table;

typedef enum {
    CELL_PLAIN,
    CELL_STRONG,
    CELL_MUTED, /* the same, or not measured */
    CELL_UNRESOLVED,
    CELL_GOOD,
    CELL_VERY_GOOD,
    CELL_BAD,
    CELL_VERY_BAD,
    CELL_WARNING, /* inconclusive, or failed */
} cell_style;

typedef enum { ALIGN_LEFT, ALIGN_RIGHT } column_alignment;

/* Names share/objbench, which holds the page's skeleton and the plot scripts. main calls it. */
void document_set_share_folder(const char *folder);

document *document_new(const char *title);
void document_free(document *doc);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document, document_free)

/* A line under the title. */
void document_subtitle(document *doc, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Level 1 is a section, and is listed in the page's contents; level 2 is a part of one. */
void document_heading(document *doc, int level, const char *format, ...) G_GNUC_PRINTF(3, 4);
void document_paragraph(document *doc, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Small print. */
void document_note(document *doc, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Consecutive items form one list. */
void document_item(document *doc, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* An item that opens with a word or two in bold. Consecutive findings form one panel. */
void document_finding(document *doc, const char *label, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* A box that cannot be missed. */
void document_warning(document *doc, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Preformatted lines, such as a command to copy. */
void document_code(document *doc, const char *text);

/* What lies between these is folded away until the reader opens it. Folds do not nest. */
void document_begin_fold(document *doc, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_end_fold(document *doc);

/* Each section from here on is folded away under its heading. It may hold folds. */
void document_fold_sections(document *doc);

/* Embeds a finished SVG, which is also written as NAME.svg. The name is made safe and unique.
 * The caption may be NULL. plot.h has the usual ways to make one. */
void document_figure(document *doc, const char *name, const char *caption, const char *svg);

/* Add the columns, then each row followed by its cells. The document owns the table. */
document_table *document_add_table(document *doc);
void table_column(document_table *table, const char *title, column_alignment alignment);
void table_row(document_table *table);
/* A row that spans the table and titles the rows below it. */
void table_group(document_table *table, const char *title);
void table_cell(document_table *table, cell_style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Small print for the last cell, such as its interval. */
void table_detail(document_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each returns text to free with g_free. */
char *document_to_html(document *doc, GError **error);
/* With figures, links to their SVG files; without, leaves them out. Past the length that a pull
 * request takes, folds and then large tables are left out, and the text says so. */
char *document_to_markdown(document *doc, bool figures);
/* Leaves out figures and folds. */
char *document_to_terminal(document *doc, bool colour);

/* Prints to stdout, in colour if that is a terminal and NO_COLOR is not set. */
void document_print(document *doc);

/* Adds report.html, report.md and each figure's SVG to a table that owns names and GBytes. */
bool document_to_files(document *doc, GHashTable *files, GError **error);
