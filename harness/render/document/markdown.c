/* Renders a document as GitHub-flavoured Markdown. */
#include "blocks.h"

#include <string.h>

/* GitHub refuses a comment or description of more than 65,536 characters. */
#define MAX_CHARACTERS 64000
#define SMALL_TABLE 5000
#define SHORTENED "*Shortened to fit a pull request. report.html has everything.*\n\n"
#define SECTION_OPENING "<details><summary>Show</summary>\n\n"
#define FOLD_CLOSING "</details>\n\n"
#define TABLE_LEFT_OUT "*This table is in report.html.*\n\n"

static void append_escaped(GString *out, const char *text) {
    for (const char *c = text; *c != '\0'; c++) {
        bool inside_word = c > text && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]);
        if (*c == '<')
            g_string_append(out, "&lt;");
        else if (*c == '>')
            g_string_append(out, "&gt;");
        else if (*c == '&')
            g_string_append(out, "&amp;");
        else if (strchr("\\`*[]|#~$", *c) != NULL || (*c == '_' && !inside_word))
            g_string_append_printf(out, "\\%c", *c);
        else
            g_string_append_c(out, *c);
    }
}

/* Code that holds markup is written as escaped text, which no renderer can take for markup. */
static void append_span(GString *out, const char *span, bool is_code) {
    if (is_code && strpbrk(span, "`<>") == NULL)
        g_string_append_printf(out, "`%s`", span);
    else
        append_escaped(out, span);
}

static void append_line(GString *out, const char *opening, const char *text, const char *closing) {
    g_string_append(out, opening);
    /* Text that starts like a list item must not become one. */
    text += strspn(text, " ");
    size_t digits = strspn(text, G_CSET_DIGITS);
    if (text[digits] != '\0' && strchr(digits > 0 ? ".)" : "-+", text[digits]) != NULL &&
        !g_ascii_isalnum(text[digits + 1])) {
        g_string_append_printf(out, "%.*s\\", (int)digits, text);
        text += digits;
    }
    block_each_span(text, out, append_span);
    g_string_append(out, closing);
}

static void append_code(GString *out, const char *code) {
    size_t longest = 2;
    for (const char *c = code; (c = strchr(c, '`')) != NULL; c += strspn(c, "`"))
        longest = MAX(longest, strspn(c, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_string_append_printf(out, "%stext\n%s\n%s\n\n", fence, code, fence);
}

static void append_cell(GString *out, const char *text, const char *detail, bool bold) {
    const char *mark = bold && *text != '\0' ? "**" : "";
    g_string_append_printf(out, " %s", mark);
    append_escaped(out, text);
    g_string_append(out, mark);
    if (detail != NULL) {
        g_string_append(out, " (");
        append_escaped(out, detail);
        g_string_append_c(out, ')');
    }
    g_string_append(out, " |");
}

static void append_table(GString *out, const document_table *table) {
    g_autoptr(GString) rule = g_string_new("|");
    g_string_append_c(out, '|');
    for (guint c = 0; c < table->columns->len; c++) {
        block_column column = g_array_index(table->columns, block_column, c);
        append_cell(out, column.title, NULL, false);
        g_string_append(rule, column.alignment == ALIGN_LEFT ? "---|" : "--:|");
    }
    g_string_append_printf(out, "\n%s\n", rule->str);
    for (guint r = 0; r < table->rows->len; r++) {
        const block_row *row = &g_array_index(table->rows, block_row, r);
        g_string_append_c(out, '|');
        for (guint c = 0; c < table->columns->len; c++) {
            block_cell cell = block_cell_at(row, c);
            if (c == 0 && row->group != NULL)
                cell = (block_cell){.text = row->group, .style = CELL_STRONG};
            bool bold = cell.style == CELL_STRONG || cell.style == CELL_VERY_GOOD ||
                        cell.style == CELL_VERY_BAD || cell.style == CELL_WARNING;
            append_cell(out, cell.text, cell.detail, bold);
        }
        g_string_append_c(out, '\n');
    }
    g_string_append_c(out, '\n');
}

static void append_block(GString *out, const document *doc, guint index, bool figures) {
    const block *item = block_at(doc, index);
    const char *item_end = block_is(doc, index + 1, item->kind) ? "\n" : "\n\n";
    switch (item->kind) {
    case BLOCK_HEADING:
        append_line(out, "## ", item->text, item->is_folded ? "\n\n" SECTION_OPENING : "\n\n");
        break;
    case BLOCK_SUBHEADING:
        append_line(out, "### ", item->text, "\n\n");
        break;
    case BLOCK_PARAGRAPH:
    case BLOCK_NOTE:
        append_line(out, "", item->text, "\n\n");
        break;
    case BLOCK_ITEM:
        append_line(out, "- ", item->text, item_end);
        break;
    case BLOCK_FINDING:
        append_line(out, "- **", item->label, ".** ");
        append_line(out, "", item->text, item_end);
        break;
    case BLOCK_WARNING:
        append_line(out, "> **Warning.** ", item->text, "\n\n");
        break;
    case BLOCK_CODE:
        append_code(out, item->text);
        break;
    case BLOCK_FOLD_BEGIN: {
        g_autofree char *summary = g_markup_escape_text(item->text, -1);
        g_string_append_printf(out, "<details><summary>%s</summary>\n\n", summary);
        break;
    }
    case BLOCK_FOLD_END:
        g_string_append(out, FOLD_CLOSING);
        break;
    case BLOCK_FIGURE:
        if (!figures || item->svg == NULL)
            break;
        g_string_append_printf(out, "![%s](%s.svg)\n\n", item->label, item->label);
        if (item->text != NULL)
            append_line(out, "", item->text, "\n\n");
        break;
    case BLOCK_TABLE:
        append_table(out, item->table);
        break;
    }
}

/* What may be left out, in the order in which it is let in while there is room. */
typedef enum { PIECE_TEXT, PIECE_SMALL_TABLE, PIECE_LARGE_TABLE, PIECE_FOLD } piece_kind;

/* A block, or a whole fold. */
typedef struct {
    GString *text;
    glong length; /* in characters */
    piece_kind kind;
    bool shown, opens_section;
} piece;

static void clear_piece(void *data) {
    g_string_free(((piece *)data)->text, true);
}

/* Moves index past the piece. A fold that holds nothing comes out empty. */
static piece render_piece(const document *doc, guint *index, bool figures) {
    piece result = {.text = g_string_new(NULL), .opens_section = block_at(doc, *index)->is_folded};
    block_kind kind = block_at(doc, *index)->kind;
    append_block(result.text, doc, (*index)++, figures);
    gsize opening = result.text->len;
    for (bool open = kind == BLOCK_FOLD_BEGIN; open && *index < doc->blocks->len; ++*index) {
        open = !block_is(doc, *index, BLOCK_FOLD_END);
        if (!open && result.text->len == opening)
            g_string_truncate(result.text, 0);
        else
            append_block(result.text, doc, *index, figures);
    }
    result.length = g_utf8_strlen(result.text->str, -1) +
                    (result.opens_section ? (glong)strlen(FOLD_CLOSING) : 0);
    if (kind == BLOCK_FOLD_BEGIN)
        result.kind = PIECE_FOLD;
    else if (kind == BLOCK_TABLE)
        result.kind = result.length <= SMALL_TABLE ? PIECE_SMALL_TABLE : PIECE_LARGE_TABLE;
    return result;
}

static glong least_length(const piece *each) {
    return each->kind == PIECE_TEXT   ? each->length
           : each->kind == PIECE_FOLD ? 0
                                      : (glong)strlen(TABLE_LEFT_OUT);
}

/* Drops the pieces from the first whose text has no room. Returns whether all of them are shown. */
static bool choose_pieces(GArray *pieces, glong room) {
    guint wanted = pieces->len, shown = 0;
    for (guint i = 0; i < pieces->len; i++) {
        glong least = least_length(&g_array_index(pieces, piece, i));
        if (least > room)
            g_array_set_size(pieces, i);
        else
            room -= least;
    }
    for (piece_kind kind = PIECE_TEXT; kind <= PIECE_FOLD; kind++) {
        for (guint i = 0; i < pieces->len; i++) {
            piece *each = &g_array_index(pieces, piece, i);
            if (each->kind != kind || each->length - least_length(each) > room)
                continue;
            room -= each->length - least_length(each);
            each->shown = true;
            shown++;
        }
    }
    return shown == wanted;
}

char *document_to_markdown(document *doc, bool figures) {
    if (figures)
        document_draw_figures(doc);
    GString *out = g_string_new(NULL);
    append_line(out, "# ", doc->title, "\n\n");
    if (doc->subtitle != NULL)
        append_line(out, "", doc->subtitle, "\n\n");
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(piece));
    g_array_set_clear_func(pieces, clear_piece);
    for (guint i = 0; i < doc->blocks->len;) {
        piece next = render_piece(doc, &i, figures);
        g_array_append_val(pieces, next);
    }
    if (!choose_pieces(pieces, MAX_CHARACTERS - (glong)(out->len + strlen(SHORTENED))))
        g_string_append(out, SHORTENED);
    bool in_section = false;
    for (guint i = 0; i < pieces->len; i++) {
        const piece *each = &g_array_index(pieces, piece, i);
        g_string_append(out, each->opens_section && in_section ? FOLD_CLOSING : "");
        in_section |= each->opens_section;
        if (each->shown || each->kind != PIECE_FOLD)
            g_string_append(out, each->shown ? each->text->str : TABLE_LEFT_OUT);
    }
    g_string_append(out, in_section ? FOLD_CLOSING : "");
    g_string_truncate(out, out->len - 1);
    return g_string_free(out, false);
}
