/* Reads a stored analysis, and draws its lines and types as tables. */
#pragma once

#include "document.h"
#include "format.h"

#include <json.h>

/* A line with less of a finding's bytes is not blamed for it. */
#define LEAST_BLAMED_SHARE 0.01

typedef struct page {
    document *doc;
    json_object *root;
    /* The most rows of a table. */
    guint rows;
    /* For a terminal, where a table has 100 columns. */
    bool is_narrow;
} page;

/* One way to rank lines or types. */
typedef struct ranking {
    const char *member, *title;
    /* The count that goes beside it; may be NULL. */
    const char *count_member, *count_title;
} ranking;

extern const ranking by_growth, by_waiting, by_pinned, by_peak, by_end, by_churn;

/* These read the root, or a process. What is absent is NULL, NAN, "?" or empty. */
json_object *part_of(json_object *object, const char *name);
double figure_of(json_object *object, const char *part, const char *key);
formatted bytes_of(json_object *object, const char *key);
const char *text_of(json_object *object, const char *key);
GPtrArray *rows_of(json_object *object, const char *name);

bool page_trace_has(const page *self, const char *what);
/* "sites", or "types" for a trace without lines. */
const char *page_blamed_list(const page *self);
/* The rows of "sites" or "types" that have more than `least` of `member`, the most first. */
GPtrArray *page_ranked(const page *self, const char *list, const char *member, double least);
/* A line, or a type. Free with g_free. */
char *place_of(json_object *row);

bool page_has_caller_column(const page *self, const GPtrArray *rows);
document_table *page_begin_table(const page *self, const char *title, bool callers);
/* A row's figures go between these. On a narrow page, what has no room beside them goes below. */
void page_begin_place_row(const page *self, document_table *table, json_object *row, bool callers);
void page_end_place_row(const page *self, document_table *table, json_object *row);
void page_add_ranking(const page *self, const char *list, const ranking *by, double least_share);
