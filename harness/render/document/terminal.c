/* Renders a document as text for a terminal. Lines are left for the terminal to wrap, so that a
 * sentence can be found with grep. */
#include "blocks.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define COLUMN_GAP 2

typedef struct {
    GString *out;
    bool colour;
} screen;

static size_t display_width(const char *text) {
    size_t width = 0;
    for (const char *c = text; *c != '\0'; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

/* Blue against red, because green against red fails the colour-blind. */
static void append_styled(screen *to, const char *text, cell_style style) {
    static const char *const codes[] = {
        [CELL_STRONG] = "1",     [CELL_MUTED] = "2",         [CELL_GOOD] = "36",
        [CELL_BAD] = "31",       [CELL_VERY_GOOD] = "1;36",  [CELL_VERY_BAD] = "1;31",
        [CELL_WARNING] = "1;33", [CELL_UNRESOLVED] = "3;33",
    };
    if (to->colour && style != CELL_PLAIN)
        g_string_append_printf(to->out, "\033[%sm%s\033[0m", codes[style], text);
    else
        g_string_append(to->out, text);
}

static void append_span(GString *out, const char *span, G_GNUC_UNUSED bool is_code) {
    g_string_append(out, span);
}

static void append_line(screen *to, const char *text, cell_style style) {
    g_autoptr(GString) plain = g_string_new(NULL);
    block_each_span(text, plain, append_span);
    append_styled(to, plain->str, style);
    g_string_append_c(to->out, '\n');
}

static char *cell_text(block_cell cell) {
    return cell.detail != NULL ? g_strdup_printf("%s (%s)", cell.text, cell.detail)
                               : g_strdup(cell.text);
}

static void append_cell(screen *to, block_cell cell, column_alignment alignment, size_t width) {
    g_autofree char *text = cell_text(cell);
    int padding = (int)(width - display_width(text));
    int before = alignment == ALIGN_RIGHT ? padding : 0;
    g_string_append_printf(to->out, "%*s", before, "");
    append_styled(to, text, cell.style);
    g_string_append_printf(to->out, "%*s", padding - before + COLUMN_GAP, "");
}

static void end_row(GString *out) {
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void append_table(screen *to, const document_table *table) {
    const block_column *columns = (const void *)table->columns->data;
    g_autofree size_t *widths = g_new0(size_t, table->columns->len + 1);
    for (guint c = 0; c < table->columns->len; c++) {
        widths[c] = display_width(columns[c].title);
        for (guint r = 0; r < table->rows->len; r++) {
            g_autofree char *text =
                cell_text(block_cell_at(&g_array_index(table->rows, block_row, r), c));
            widths[c] = MAX(widths[c], display_width(text));
        }
        append_cell(to, (block_cell){.text = columns[c].title, .style = CELL_STRONG},
                    columns[c].alignment, widths[c]);
    }
    end_row(to->out);
    for (guint r = 0; r < table->rows->len; r++) {
        const block_row *row = &g_array_index(table->rows, block_row, r);
        if (row->group != NULL)
            append_styled(to, row->group, CELL_STRONG);
        for (guint c = 0; row->group == NULL && c < table->columns->len; c++)
            append_cell(to, block_cell_at(row, c), columns[c].alignment, widths[c]);
        end_row(to->out);
    }
}

static void append_block(screen *to, const block *item) {
    switch (item->kind) {
    case BLOCK_HEADING:
    case BLOCK_SUBHEADING:
        append_line(to, item->text, CELL_STRONG);
        break;
    case BLOCK_NOTE:
        append_line(to, item->text, CELL_MUTED);
        break;
    case BLOCK_ITEM:
        g_string_append(to->out, "- ");
        append_line(to, item->text, CELL_PLAIN);
        break;
    case BLOCK_FINDING:
    case BLOCK_WARNING:
        append_styled(to, item->kind == BLOCK_WARNING ? "Warning" : item->label,
                      item->kind == BLOCK_WARNING ? CELL_WARNING : CELL_STRONG);
        g_string_append(to->out, ": ");
        append_line(to, item->text, CELL_PLAIN);
        break;
    case BLOCK_CODE: {
        g_auto(GStrv) lines = g_strsplit(item->text, "\n", -1);
        for (char **line = lines; *line != NULL; line++)
            g_string_append_printf(to->out, "    %s\n", *line);
        break;
    }
    case BLOCK_TABLE:
        append_table(to, item->table);
        break;
    default:
        append_line(to, item->text, CELL_PLAIN);
    }
}

char *document_to_terminal(document *doc, bool colour) {
    screen to = {g_string_new(NULL), colour};
    append_line(&to, doc->title, CELL_STRONG);
    if (doc->subtitle != NULL)
        append_line(&to, doc->subtitle, CELL_MUTED);
    bool folded = false;
    for (guint i = 0; i < doc->blocks->len; i++) {
        const block *item = block_at(doc, i);
        if (item->kind == BLOCK_FOLD_BEGIN || item->kind == BLOCK_FOLD_END) {
            folded = item->kind == BLOCK_FOLD_BEGIN;
        } else if (!folded && item->kind != BLOCK_FIGURE) {
            bool listed = item->kind == BLOCK_ITEM || item->kind == BLOCK_FINDING;
            if (!listed || !block_is(doc, (gint64)i - 1, item->kind))
                g_string_append_c(to.out, '\n');
            append_block(&to, item);
        }
    }
    return g_string_free(to.out, false);
}

void document_print(document *doc) {
    const char *no_colour = g_getenv("NO_COLOR");
    bool colour = isatty(STDOUT_FILENO) && (no_colour == NULL || *no_colour == '\0') &&
                  g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    g_autofree char *text = document_to_terminal(doc, colour);
    fputs(text, stdout);
    fflush(stdout);
}
