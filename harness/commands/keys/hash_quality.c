#include "hash_quality.h"

#include "avalanche.h"
#include "json_file.h"
#include "key_families.h"
#include "keys_output.h"

#define SURVEY_FORMAT "objbench-hash-quality"
#define SURVEY_VERSION 1
#define AVALANCHE_SAMPLES 1000

static const oc_tuple_hash_kind tuple_hashes[] = {OC_TUPLE_HASH_XXHASH, OC_TUPLE_HASH_LEGACY};

static oc_config config_with(oc_tuple_hash_kind kind) {
    oc_config config = oc_config_default();
    config.tuple_hash = kind;
    return config;
}

static json_object *analyse(const keys_file *file, const char *name, oc_tuple_hash_kind kind) {
    oc_config config = config_with(kind);
    g_autoptr(GError) error = NULL;
    g_autoptr(key_analysis) analysis = key_analysis_new(file, name, &config, &error);
    if (analysis == NULL)
        g_error("%s", error->message);
    json_object *result = keys_to_json(analysis);
    /* The largest pile-up is example enough, in a file that every run stores. */
    json_object *piles = json_member(result, "pile_ups", json_type_array);
    if (json_object_array_length(piles) > 1)
        json_object_array_del_idx(piles, 1, json_object_array_length(piles) - 1);
    return result;
}

static json_object *survey_family(const key_family *family, const family_extent *extent) {
    g_autoptr(GString) text = g_string_new(NULL);
    family->write(text, extent->size);
    keys_file file;
    if (!keys_file_parse(&file, family->name, text->str, text->len))
        g_error("%s", file.message);

    json_object *entry = json_object_new_object();
    json_add_text(entry, "name", family->name);
    json_add_text(entry, "description", extent->description);
    for (size_t i = 0; i < (family->has_tuples ? G_N_ELEMENTS(tuple_hashes) : 1); i++)
        json_object_object_add(entry, tuple_hash_name(tuple_hashes[i]),
                               analyse(&file, family->name, tuple_hashes[i]));
    keys_file_release(&file);
    return entry;
}

json_object *hash_quality_survey(gboolean quick) {
    json_object *families = json_object_new_array();
    for (const key_family *family = key_families; family->name != NULL; family++)
        json_object_array_add(families,
                              survey_family(family, quick ? &family->quick : &family->full));

    json_object *avalanche = json_object_new_object();
    for (size_t i = 0; i < G_N_ELEMENTS(tuple_hashes); i++) {
        oc_config config = config_with(tuple_hashes[i]);
        json_object_object_add(avalanche, tuple_hash_name(tuple_hashes[i]),
                               avalanche_measure(&config, AVALANCHE_SAMPLES));
    }

    json_object *survey = json_object_new_object();
    json_add_text(survey, "format", SURVEY_FORMAT);
    json_object_object_add(survey, "version", json_object_new_int(SURVEY_VERSION));
    json_object_object_add(survey, "families", families);
    json_object_object_add(survey, "avalanche", avalanche);
    return survey;
}
