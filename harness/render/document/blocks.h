/* The inside of a document, for its renderers. All text here is valid UTF-8 without control
 * characters, but for the line breaks and tabs of a code block. */
#pragma once

#include "document.h"

typedef enum {
    BLOCK_HEADING,
    BLOCK_SUBHEADING,
    BLOCK_PARAGRAPH,
    BLOCK_NOTE,
    BLOCK_ITEM,
    BLOCK_FINDING,
    BLOCK_WARNING,
    BLOCK_CODE,
    BLOCK_FOLD_BEGIN,
    BLOCK_FOLD_END,
    BLOCK_FIGURE,
    BLOCK_TABLE,
} block_kind;

typedef struct {
    char *text;
    char *detail; /* may be NULL */
    cell_style style;
} block_cell;

typedef struct {
    char *group;   /* not NULL for a row that titles a group */
    GArray *cells; /* of block_cell */
} block_row;

typedef struct {
    char *title;
    column_alignment alignment;
} block_column;

struct document_table {
    GArray *columns; /* of block_column */
    GArray *rows;    /* of block_row */
};

typedef struct {
    const void *data;
    char *svg;
    GError *error; /* why svg is NULL */
} figure_drawing;

/* A figure that is drawn only if a renderer needs it. All of a document's figures share one draw,
 * which gets them together. */
typedef struct {
    void (*draw)(figure_drawing *drawings, guint count);
    GDestroyNotify release;
    void *data;
} deferred_figure;

typedef struct {
    block_kind kind;
    char *text;  /* a figure's caption may be NULL */
    char *label; /* a finding's label, or a figure's file name without .svg */
    char *svg;   /* NULL if the figure could not be drawn */
    deferred_figure deferred;
    document_table *table;
    bool is_folded; /* a heading whose section is */
} block;

struct document {
    char *title;
    char *subtitle; /* may be NULL */
    GPtrArray *blocks;
    GHashTable *figure_names;
    bool folds_sections;
};

static inline block *block_at(const document *doc, guint index) {
    return g_ptr_array_index(doc->blocks, index);
}

/* Whether the block at index exists and is of this kind. */
bool block_is(const document *doc, gint64 index, block_kind kind);

/* A row with too few cells is padded with empty ones. */
block_cell block_cell_at(const block_row *row, guint column);

/* A copy of text fit for one line of output. Free with g_free. */
char *block_clean_text(const char *text);

/* Calls append on each stretch of text, saying whether it was between backticks. */
void block_each_span(const char *text, GString *out,
                     void (*append)(GString *out, const char *span, bool is_code));

void document_defer_figure(document *doc, const char *name, const char *caption,
                           deferred_figure figure);
/* Draws what was deferred. The first figure that fails for each cause becomes a warning, and
 * the others notes. */
void document_draw_figures(document *doc);

/* The contents of a file under share/objbench. Free with g_free. */
char *document_read_shared(const char *folder, const char *name, GError **error);
