/* Fields of what a runner printed. An absent field reads as empty. */
#pragma once

#include <json.h>
#include <stdbool.h>

static inline const char *runner_json_text(json_object *object, const char *key) {
    const char *text = json_object_get_string(json_object_object_get(object, key));
    return text != NULL ? text : "";
}

static inline bool runner_json_flag(json_object *object, const char *key) {
    return json_object_get_boolean(json_object_object_get(object, key));
}

static inline size_t runner_json_length(json_object *list) {
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}
