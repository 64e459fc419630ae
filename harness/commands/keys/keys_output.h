/* The forms in which `objbench keys` gives an analysis. The page is drawn from the JSON. */
#pragma once

#include "document.h"
#include "key_analysis.h"

#include <json.h>
#include <stdio.h>

#define KEYS_JSON_FORMAT "objbench-keys"
#define KEYS_JSON_VERSION 1
#define CAUSE_LOW_BITS "low bits"
#define CAUSE_ABSENT_KEYS "absent keys"

typedef struct {
    /* As a `cause`, and as a member of `blame`. */
    const char *cause, *member;
    const char *advice;
} keys_blame;

extern const keys_blame keys_blames[FAULT_COUNT];
extern const char *const keys_table_names[TABLE_KINDS];

/* TSV with a row per key. Slot and probes are the set's, and empty if that was capped. */
void keys_print_each(const key_analysis *analysis, FILE *out);
json_object *keys_to_json(const key_analysis *analysis);
/* Draws as far as the findings go. */
document *keys_to_document(json_object *findings);

/* For stored JSON of any shape: each gives NULL, a dash or false for what is not there. */
json_object *stored_object(json_object *parent, const char *key);
const char *stored_text(json_object *parent, const char *key);
bool stored_text_is(json_object *parent, const char *key, const char *text);
