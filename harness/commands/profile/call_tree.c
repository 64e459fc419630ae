#include "call_tree.h"

#include <string.h>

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
        call_node *callee = g_tree_lookup(node->callees, name);
        if (callee == NULL) {
            callee = node_new(name, part);
            g_tree_insert(node->callees, callee->name, callee);
        }
        node = callee;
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
    return g_string_free(lines, FALSE);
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
    GArray *costs = g_array_new(FALSE, FALSE, sizeof(function_cost));
    GHashTableIter each;
    gpointer entry;
    g_hash_table_iter_init(&each, tallies);
    while (g_hash_table_iter_next(&each, NULL, &entry))
        g_array_append_val(costs, ((tally *)entry)->cost);
    g_array_sort(costs, dearer_first);
    return costs;
}
