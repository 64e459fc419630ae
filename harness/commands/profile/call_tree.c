#include "call_tree.h"

#include <string.h>

/* perf stops at 127 frames, but each may hold several inlined ones. */
enum { DEEPEST_STORED = 2048 };

static gint compare_names(gconstpointer a, gconstpointer b, gpointer unused) {
    (void)unused;
    return strcmp(a, b);
}

static call_node *node_new(const char *name, profile_part part) {
    call_node *node = g_new0(call_node, 1);
    node->name = g_strdup(name);
    node->part = part;
    node->callees = g_tree_new_full(compare_names, NULL, NULL, (GDestroyNotify)call_tree_free);
    return node;
}

call_node *call_tree_new(void) {
    return node_new("all", PART_UNKNOWN);
}

void call_tree_free(call_node *root) {
    if (root == NULL)
        return;
    g_tree_unref(root->callees);
    g_free(root->name);
    g_free(root);
}

/* Drops the suffixes of compilers' clones (.isra.0, .lto_priv.1, .cold) and of symbol versions.
 * Code without a symbol is named after its file. */
static char *display_name(const stack_frame *frame) {
    const char *function = frame->function;
    char *name;
    if (*function == '\0' || strcmp(function, "[unknown]") == 0) {
        g_autofree char *file = g_path_get_basename(*frame->object ? frame->object : "unknown");
        name = *file == '[' ? g_strdup(file) : g_strdup_printf("[%s]", file);
    } else {
        name = g_strndup(function, 1 + strcspn(function + 1, ".@"));
    }
    char *valid = g_utf8_make_valid(name, -1);
    g_free(name);
    for (char *c = valid; *c != '\0'; c++)
        if (*c == ';' || g_ascii_iscntrl(*c))
            *c = '_';
    return valid;
}

static call_node *callee_of(call_node *caller, const char *name, profile_part part) {
    call_node *callee = g_tree_lookup(caller->callees, name);
    if (callee == NULL) {
        callee = node_new(name, part);
        g_tree_insert(caller->callees, callee->name, callee);
    }
    return callee;
}

void call_tree_add(call_node *root, const stack_frame *frames, size_t count, profile_part outside,
                   const char *malloc_library) {
    call_node *node = root;
    profile_part part = outside;
    root->total++;
    for (size_t i = count; i-- > 0;) {
        part = frame_part(&frames[i], part, malloc_library);
        g_autofree char *name = display_name(&frames[i]);
        /* A run of frames without symbols says no more than one. */
        if (*name == '[' && strcmp(name, node->name) == 0)
            continue;
        node = callee_of(node, name, part);
        node->total++;
    }
    node->self++;
}

void call_tree_parts(const call_node *root, guint64 samples[PART_COUNT]) {
    samples[root->part] += root->self;
    for (GTreeNode *at = g_tree_node_first(root->callees); at != NULL; at = g_tree_node_next(at))
        call_tree_parts(g_tree_node_value(at), samples);
}

static void fold(const call_node *caller, GString *path, GString *lines) {
    gsize length = path->len;
    for (GTreeNode *at = g_tree_node_first(caller->callees); at != NULL;
         at = g_tree_node_next(at)) {
        const call_node *node = g_tree_node_value(at);
        g_string_append_printf(path, "%s%s", length > 0 ? ";" : "", node->name);
        if (node->self > 0)
            g_string_append_printf(lines, "%s %" G_GUINT64_FORMAT "\n", path->str, node->self);
        fold(node, path, lines);
        g_string_truncate(path, length);
    }
}

char *call_tree_folded(const call_node *root) {
    g_autoptr(GString) path = g_string_new(NULL);
    GString *lines = g_string_new(NULL);
    fold(root, path, lines);
    return g_string_free(lines, false);
}

static void list_frames(const call_node *caller, int depth, json_object *frames) {
    for (GTreeNode *at = g_tree_node_first(caller->callees); at != NULL;
         at = g_tree_node_next(at)) {
        const call_node *node = g_tree_node_value(at);
        json_object *frame = json_object_new_array();
        json_object_array_add(frame, json_object_new_int(depth));
        json_object_array_add(frame, json_object_new_string(node->name));
        json_object_array_add(frame, json_object_new_string(part_name(node->part)));
        json_object_array_add(frame, json_object_new_uint64(node->self));
        json_object_array_add(frames, frame);
        list_frames(node, depth + 1, frames);
    }
}

json_object *call_tree_to_json(const call_node *root) {
    json_object *frames = json_object_new_array();
    list_frames(root, 0, frames);
    return frames;
}

void call_tree_read(call_node *root, json_object *frames) {
    call_node *path[DEEPEST_STORED + 1] = {root};
    int deepest = 0;
    for (size_t i = 0; frames != NULL && i < json_object_array_length(frames); i++) {
        json_object *frame = json_object_array_get_idx(frames, i);
        if (!json_object_is_type(frame, json_type_array))
            return;
        int depth = json_object_get_int(json_object_array_get_idx(frame, 0));
        const char *name = json_object_get_string(json_object_array_get_idx(frame, 1));
        const char *part_text = json_object_get_string(json_object_array_get_idx(frame, 2));
        guint32 own = (guint32)json_object_get_uint64(json_object_array_get_idx(frame, 3));
        if (depth < 0 || depth > deepest || depth == DEEPEST_STORED || name == NULL)
            return;
        profile_part part = 0;
        while (part < PART_UNKNOWN && g_strcmp0(part_text, part_name(part)) != 0)
            part++;
        deepest = depth + 1;
        path[deepest] = callee_of(path[depth], name, part);
        path[deepest]->self += own;
        for (int above = 0; above <= deepest; above++)
            path[above]->total += own;
    }
}

typedef struct tally {
    function_cost cost;
    guint times_on_path;
} tally;

static void add_costs(const call_node *caller, GHashTable *tallies) {
    for (GTreeNode *at = g_tree_node_first(caller->callees); at != NULL;
         at = g_tree_node_next(at)) {
        const call_node *node = g_tree_node_value(at);
        g_autofree char *key = g_strdup_printf("%d %s", node->part, node->name);
        tally *entry = g_hash_table_lookup(tallies, key);
        if (entry == NULL) {
            entry = g_new0(tally, 1);
            entry->cost = (function_cost){.name = node->name, .part = node->part};
            g_hash_table_insert(tallies, g_steal_pointer(&key), entry);
        }
        entry->cost.self += node->self;
        if (entry->times_on_path++ == 0)
            entry->cost.total += node->total;
        add_costs(node, tallies);
        entry->times_on_path--;
    }
}

static gint dearer_first(gconstpointer first, gconstpointer second) {
    const function_cost *a = first, *b = second;
    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order != 0 ? order : (int)a->part - (int)b->part;
}

GArray *call_tree_functions(const call_node *root) {
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    add_costs(root, tallies);
    GArray *costs = g_array_new(false, false, sizeof(function_cost));
    GHashTableIter each;
    gpointer entry;
    g_hash_table_iter_init(&each, tallies);
    while (g_hash_table_iter_next(&each, NULL, &entry))
        g_array_append_val(costs, ((tally *)entry)->cost);
    g_array_sort(costs, dearer_first);
    return costs;
}
