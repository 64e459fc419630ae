#include "analysis_tables.h"

#include "json_file.h"

#include <math.h>
#include <string.h>

const ranking by_growth = {"grown_bytes", "Piled up", NULL, NULL};
const ranking by_waiting = {"waiting_bytes", "Waits", "waiting_blocks", "Blocks"};
const ranking by_pinned = {"pinned_bytes", "Pins", "live_blocks", "Survivors"};
const ranking by_peak = {"peak_bytes", "At the peak", NULL, NULL};
const ranking by_end = {"live_bytes", "At the end", "live_blocks", "Blocks"};
const ranking by_churn = {"allocated_bytes", "Allocated", "allocated_blocks", "Blocks"};

json_object *part_of(json_object *object, const char *name) {
    return json_member(object, name, json_type_object);
}

double figure_of(json_object *object, const char *part, const char *key) {
    return json_member_number(part_of(object, part), key);
}

formatted bytes_of(json_object *object, const char *key) {
    return format_bytes(json_member_number(object, key));
}

const char *text_of(json_object *object, const char *key) {
    const char *text = json_member_text(object, key);
    return text != NULL ? text : "?";
}

bool page_trace_has(const page *self, const char *what) {
    return json_member_flag(part_of(self->root, "trace"), what);
}

GPtrArray *rows_of(json_object *object, const char *name) {
    json_object *array = json_member(object, name, json_type_array);
    GPtrArray *rows = g_ptr_array_new();
    for (size_t i = 0; i < json_length(array); i++)
        g_ptr_array_add(rows, json_object_array_get_idx(array, i));
    return rows;
}

static int most_first(gconstpointer left, gconstpointer right, gpointer member) {
    double a = fmax(0, json_member_number(*(json_object *const *)left, member));
    double b = fmax(0, json_member_number(*(json_object *const *)right, member));
    return (a < b) - (a > b);
}

const char *page_blamed_list(const page *self) {
    return page_trace_has(self, "has_lines") ? "sites" : "types";
}

GPtrArray *page_ranked(const page *self, const char *list, const char *member, double least) {
    GPtrArray *rows = rows_of(self->root, list);
    g_ptr_array_sort_with_data(rows, most_first, (gpointer)member);
    guint count = 0;
    while (count < rows->len && json_member_number(rows->pdata[count], member) > least)
        count++;
    g_ptr_array_set_size(rows, (gint)count);
    return rows;
}

/* A long path keeps its last two parts. The JSON has all of it. */
char *place_of(json_object *row) {
    enum { LONGEST_PATH = 32 };
    const char *file = json_member_text(row, "file");
    if (file == NULL)
        return g_strdup(text_of(row, "type"));
    const char *shown = file;
    for (const char *slash = strchr(file, '/');
         strlen(shown) > LONGEST_PATH && slash != NULL && strchr(slash + 1, '/') != NULL;
         slash = strchr(slash + 1, '/'))
        shown = slash + 1;
    double line = json_member_number(row, "line");
    return line > 0 ? g_strdup_printf("%s%s:%.0f", shown != file ? "…/" : "", shown, line)
                    : g_strdup(file);
}

bool page_has_caller_column(const page *self, const GPtrArray *rows) {
    for (guint i = 0; !self->is_narrow && i < rows->len; i++)
        if (part_of(rows->pdata[i], "caller") != NULL)
            return true;
    return false;
}

/* NULL if there is none, or no room for it beside the place. */
static const char *function_beside(const page *self, json_object *row) {
    enum { NARROW_CELL = 50 };
    const char *function = json_member_text(row, "function");
    g_autofree char *place = place_of(row);
    return function != NULL && self->is_narrow && strlen(place) + strlen(function) > NARROW_CELL
               ? NULL
               : function;
}

static void add_place_cell(const page *self, document_table *table, json_object *row) {
    g_autofree char *place = row != NULL ? place_of(row) : g_strdup("");
    table_cell(table, CELL_PLAIN, "%s", place);
    if (function_beside(self, row) != NULL)
        table_detail(table, "%s", function_beside(self, row));
}

document_table *page_begin_table(const page *self, const char *title, bool callers) {
    document_table *table = document_add_table(self->doc);
    table_column(table, title, ALIGN_LEFT);
    if (callers)
        table_column(table, "Called from", ALIGN_LEFT);
    return table;
}

void page_begin_place_row(const page *self, document_table *table, json_object *row, bool callers) {
    table_row(table);
    add_place_cell(self, table, row);
    if (callers)
        add_place_cell(self, table, part_of(row, "caller"));
}

void page_end_place_row(const page *self, document_table *table, json_object *row) {
    if (json_member_text(row, "function") != NULL && function_beside(self, row) == NULL) {
        table_row(table);
        table_cell(table, CELL_MUTED, "  in %s", text_of(row, "function"));
    }
    if (self->is_narrow && part_of(row, "caller") != NULL) {
        g_autofree char *caller = place_of(part_of(row, "caller"));
        table_row(table);
        table_cell(table, CELL_MUTED, "  called from %s", caller);
    }
}

void page_add_ranking(const page *self, const char *list, const ranking *by, double least_share) {
    double total = figure_of(self->root, "total", by->member);
    g_autoptr(GPtrArray) rows = page_ranked(self, list, by->member, least_share * total);
    g_ptr_array_set_size(rows, (gint)MIN(rows->len, self->rows));
    if (rows->len == 0)
        return;
    bool callers = page_has_caller_column(self, rows);
    document_table *table =
        page_begin_table(self, g_str_equal(list, "sites") ? "Line" : "Type", callers);
    table_column(table, by->title, ALIGN_RIGHT);
    if (by->count_member != NULL)
        table_column(table, by->count_title, ALIGN_RIGHT);
    bool shows_end = by != &by_end && by != &by_waiting && by != &by_growth;
    if (shows_end)
        table_column(table, "Live at the end", ALIGN_RIGHT);
    for (guint i = 0; i < rows->len; i++) {
        json_object *row = rows->pdata[i];
        page_begin_place_row(self, table, row, callers);
        table_cell(table, CELL_STRONG, "%s", bytes_of(row, by->member).text);
        /* One line's growth may be offset by another's fall. */
        if (by != &by_growth)
            table_detail(table, "%s",
                         format_percent(json_member_number(row, by->member) / total).text);
        if (by->count_member != NULL)
            table_cell(table, CELL_PLAIN, "%s",
                       format_count(json_member_number(row, by->count_member)).text);
        if (shows_end)
            table_cell(table, CELL_PLAIN, "%s", bytes_of(row, "live_bytes").text);
        page_end_place_row(self, table, row);
    }
}
