/* Reads results.json. A member of the wrong shape is an error, so that damage never passes for a
 * measurement that was not taken. Unknown members are ignored. */
#include "errors.h"
#include "json_file.h"
#include "results_check.h"
#include "results_json.h"
#include "upgrade.h"

#include <math.h>

typedef bool item_reader(results_run *run, json_object *item, GError **error);

/* Leaves *member NULL if it is absent or null. */
static bool optional_member(json_object *object, const char *key, json_type type,
                            json_object **member, GError **error) {
    *member = json_member(object, key, type);
    if (*member == NULL && json_object_object_get(object, key) != NULL)
        return fail_input(error, "\"%s\" must be a JSON %s", key, json_type_to_name(type));
    return true;
}

static bool read_text(json_object *object, const char *key, char **field, GError **error) {
    json_object *member;
    if (!optional_member(object, key, json_type_string, &member, error))
        return false;
    if (member != NULL)
        results_set_text(field, json_object_get_string(member));
    return true;
}

static bool read_flag(json_object *object, const char *key, bool *field, GError **error) {
    json_object *member;
    if (!optional_member(object, key, json_type_boolean, &member, error))
        return false;
    if (member != NULL)
        *field = json_object_get_boolean(member);
    return true;
}

static bool read_name(json_object *object, const char *key, const char **name, GError **error) {
    *name = json_member_text(object, key);
    if (*name == NULL || **name == '\0')
        return fail_input(error, "needs a \"%s\" that is a string and not empty", key);
    return true;
}

static bool read_arm(results_run *run, json_object *item, GError **error) {
    const char *name;
    if (!read_name(item, "name", &name, error))
        return false;
    results_arm *arm = results_add_arm(run, name);
    return read_text(item, "family", &arm->family, error) &&
           read_text(item, "version", &arm->version, error) &&
           read_text(item, "python", &arm->python, error) &&
           read_text(item, "build", &arm->build, error) &&
           read_text(item, "settings", &arm->settings, error) &&
           read_flag(item, "freelists", &arm->freelists, error) &&
           read_text(item, "checksum_class", &arm->checksum_class, error) &&
           read_text(item, "missing", &arm->missing, error) &&
           arm_spec_from_json(&arm->spec, item, error);
}

bool results_revision_from_json(json_object *item, unsigned *revision, GError **error) {
    bool is_stated = json_object_object_get_ex(item, "revision", NULL);
    double number = is_stated ? json_member_number(item, "revision") : 1;
    if (!(number >= 1 && number <= G_MAXINT && number == (unsigned)number))
        return fail_input(error, "\"revision\" must be a whole number from 1");
    *revision = (unsigned)number;
    return true;
}

static bool read_workload(results_run *run, json_object *item, GError **error) {
    const char *name;
    if (!read_name(item, "name", &name, error))
        return false;
    results_workload *workload = results_add_workload(run, name);
    double threads = json_member_number(item, "threads");
    if (threads >= 1)
        workload->threads = threads;
    return read_text(item, "summary", &workload->summary, error) &&
           results_revision_from_json(item, &workload->revision, error) &&
           read_text(item, "series", &workload->series, error) &&
           read_text(item, "unboxes", &workload->unboxes, error) &&
           read_flag(item, "headline", &workload->headline, error) &&
           read_flag(item, "threaded", &workload->threaded, error) &&
           read_flag(item, "regrows", &workload->regrows, error) &&
           read_flag(item, "is_program", &workload->is_program, error) &&
           read_flag(item, "replays_trace", &workload->replays_trace, error);
}

static bool read_note(results_run *run, json_object *item, GError **error) {
    if (!json_object_is_type(item, json_type_string))
        return fail_input(error, "must be a string");
    results_add_note(run, "%s", json_object_get_string(item));
    return true;
}

static bool read_warning(results_run *run, json_object *item, GError **error) {
    if (!json_object_is_type(item, json_type_string))
        return fail_input(error, "must be a string");
    results_add_warning(run, "%s", json_object_get_string(item));
    return true;
}

static bool read_series(results_row *row, const char *metric, json_object *series, GError **error) {
    json_object *values = series, *rounds = NULL;
    if (!json_object_is_type(series, json_type_array)) {
        values = json_member(series, "values", json_type_array);
        rounds = json_member(series, "rounds", json_type_array);
        if (values == NULL || rounds == NULL ||
            json_object_array_length(values) != json_object_array_length(rounds))
            return fail_input(error,
                              "\"%s\" must be an array, or \"rounds\" and \"values\" of one length",
                              metric);
    }
    for (size_t i = 0; i < json_object_array_length(values); i++) {
        double value = json_number_value(json_object_array_get_idx(values, i));
        double round =
            rounds != NULL ? json_number_value(json_object_array_get_idx(rounds, i)) : (double)i;
        if (!isfinite(value))
            return fail_input(error, "sample %zu of \"%s\" is not a finite number", i, metric);
        if (!(round >= 0 && round <= G_MAXINT && round == floor(round)))
            return fail_input(error, "sample %zu of \"%s\" has no valid round", i, metric);
        results_add_sample(row, metric, (unsigned)round, value);
    }
    return true;
}

static bool read_metrics(results_row *row, json_object *metrics, GError **error) {
    if (metrics == NULL)
        return fail_input(error, "needs a \"metrics\" object");
    if (json_object_object_length(metrics) > RESULTS_MAX_METRICS)
        return fail_input(error, "has more metrics than the limit of %d", RESULTS_MAX_METRICS);
    json_object_object_foreach (metrics, metric, series) {
        if (!read_series(row, metric, series, error))
            return false;
    }
    return true;
}

static bool read_timeline(results_row *row, json_object *points, GError **error) {
    for (size_t i = 0; points != NULL && i < json_object_array_length(points); i++) {
        json_object *pair = json_object_array_get_idx(points, i);
        if (json_object_is_type(pair, json_type_array))
            results_add_point(row, json_number_value(json_object_array_get_idx(pair, 0)),
                              json_number_value(json_object_array_get_idx(pair, 1)));
        if (row->timeline->len != i + 1)
            return fail_input(error, "point %zu of the timeline must be [ms, bytes]", i);
    }
    return true;
}

static bool read_row(results_run *run, json_object *item, GError **error) {
    const char *workload, *arm;
    if (!read_name(item, "workload", &workload, error) || !read_name(item, "arm", &arm, error))
        return false;
    if (results_find_row(run, workload, arm) != NULL)
        return fail_input(error, "a second row for '%s' on '%s'", workload, arm);
    results_row *row = results_add_row(run, workload, arm);
    json_object *operations, *timeline;
    if (!optional_member(item, "operations", json_type_int, &operations, error))
        return false;
    row->operations = json_object_get_uint64(operations);
    return read_text(item, "checksum", &row->checksum, error) &&
           read_text(item, "error", &row->error, error) &&
           read_text(item, "same_as", &row->same_as, error) &&
           read_metrics(row, json_member(item, "metrics", json_type_object), error) &&
           optional_member(item, "timeline", json_type_array, &timeline, error) &&
           read_timeline(row, timeline, error);
}

static bool read_list(results_run *run, json_object *root, const char *key, item_reader *read_item,
                      GError **error) {
    json_object *items;
    if (!optional_member(root, key, json_type_array, &items, error))
        return false;
    for (size_t i = 0; items != NULL && i < json_object_array_length(items); i++) {
        if (!read_item(run, json_object_array_get_idx(items, i), error)) {
            g_prefix_error(error, "%s[%zu]: ", key, i);
            return false;
        }
    }
    return true;
}

static bool read_rows(results_run *run, json_object *root, GError **error) {
    guint declared = run->arms->len;
    if (!read_list(run, root, "rows", read_row, error))
        return false;
    return run->arms->len == declared ||
           fail_input(error, "a row is of the arm '%s', which \"arms\" does not declare",
                      results_arm_at(run, declared)->name);
}

static bool read_context_and_sections(results_run *run, json_object *root, GError **error) {
    json_object *context, *sections;
    if (!optional_member(root, "context", json_type_object, &context, error) ||
        !optional_member(root, "sections", json_type_object, &sections, error))
        return false;
    if (context != NULL) {
        json_object_object_foreach (context, key, value)
            results_set_context(run, key, json_object_get_string(value));
    }
    if (sections != NULL) {
        json_object_object_foreach (sections, name, section)
            results_set_section(run, name, json_object_get(section));
    }
    return true;
}

static bool check_format(json_object *root, GError **error) {
    if (!results_json_is_ours(root))
        return fail_input(error, "not an objbench results file: it lacks \"format\": \"%s\"%s",
                          RESULTS_FORMAT,
                          json_object_object_get(root, "benchmarks") != NULL
                              ? "; `objbench compare` reads Google Benchmark's files"
                              : "");
    int version = json_object_get_int(json_member(root, "version", json_type_int));
    if (version < 1)
        return fail_input(error, "\"version\" must be a whole number from 1 up");
    if (version > RESULTS_VERSION)
        return fail_input(error,
                          "format version %d is newer than this objbench, which reads up to "
                          "version %d; upgrade objbench",
                          version, RESULTS_VERSION);
    if (json_member(root, "rows", json_type_array) == NULL)
        return fail_input(error, "needs a \"rows\" array");
    return true;
}

static bool check_size(const results_run *run, GError **error) {
    if (run->arms->len > RESULTS_MAX_ARMS)
        return fail_input(error, "has more arms than the limit of %d", RESULTS_MAX_ARMS);
    if (run->workloads->len > RESULTS_MAX_WORKLOADS)
        return fail_input(error, "has more workloads than the limit of %d", RESULTS_MAX_WORKLOADS);
    return true;
}

bool results_json_is_ours(json_object *root) {
    return g_strcmp0(json_member_text(root, "format"), RESULTS_FORMAT) == 0;
}

results_run *results_from_json(json_object *root, const char *path, GError **error) {
    upgrade_stored(root, path);
    g_autoptr(results_run) run = results_run_new();
    if (check_format(root, error) && read_flag(root, "complete", &run->complete, error) &&
        read_text(root, "kind", &run->kind, error) && read_context_and_sections(run, root, error) &&
        read_list(run, root, "warnings", read_warning, error) &&
        read_list(run, root, "notes", read_note, error) &&
        read_list(run, root, "arms", read_arm, error) &&
        read_list(run, root, "workloads", read_workload, error) && read_rows(run, root, error) &&
        check_size(run, error) && results_check_stored(run, error))
        return g_steal_pointer(&run);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}
