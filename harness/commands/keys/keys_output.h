/* The three forms in which `objbench keys` gives an analysis. */
#pragma once

#include "document.h"
#include "key_analysis.h"

#include <json.h>
#include <stdio.h>

#define KEYS_JSON_FORMAT "objbench-keys"
#define KEYS_JSON_VERSION 1

/* TSV with a row per key. Slot and probes are empty if the set was capped. */
void keys_print_each(const key_analysis *analysis, FILE *out);
json_object *keys_to_json(const key_analysis *analysis);
document *keys_to_document(const key_analysis *analysis);

/* The key as written, cut short if it is long. Free with g_free. */
char *keys_excerpt(const keys_file *file, size_t index);
/* "xxhash" or "legacy". */
const char *tuple_hash_name(oc_tuple_hash_kind kind);
