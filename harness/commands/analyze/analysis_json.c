#include "analysis_json.h"

#include "cures.h"
#include "json_file.h"
#include "plain_text.h"

/* The JSON has the holders that lead by any measure. */
enum { LISTED_HOLDERS = 100 };
/* A lookup with a sound hash almost never meets an unequal key of the same hash. */
enum { LEAST_UNEQUAL_COMPARISONS = 1000 };

#define NO_LINE "(no Python line)"

typedef uint64_t holding_measure(const holding *held);

static uint64_t live_bytes(const holding *held) {
    return held->tally.live.bytes;
}

static uint64_t pinned_bytes(const holding *held) {
    return held->pinned_bytes;
}

static uint64_t peak_bytes(const holding *held) {
    return held->tally.at_peak.bytes;
}

static uint64_t allocated_bytes(const holding *held) {
    return held->tally.made.bytes;
}

static uint64_t grown_bytes(const holding *held) {
    return held->grown_bytes;
}

static uint64_t waiting_bytes(const holding *held) {
    return held->waiting.bytes;
}

/* A name stands for the member NAME_bytes, and the file NAME.folded. */
static const struct {
    const char *name;
    holding_measure *of;
} measures[] = {{"live", live_bytes},   {"pinned", pinned_bytes},
                {"peak", peak_bytes},   {"allocated", allocated_bytes},
                {"grown", grown_bytes}, {"waiting", waiting_bytes}};

static void add_count(json_object *into, const char *key, uint64_t count) {
    json_object_object_add(into, key, json_object_new_uint64(count));
}

static void add_place(json_object *into, const holder *line) {
    json_add_text(into, "file", line->file != NULL ? line->file : NO_LINE);
    add_count(into, "line", line->line);
    json_add_text(into, "function", line->function);
}

static void add_line(json_object *into, const holder *line) {
    add_place(into, line);
    json_add_child(into, "in_library", json_object_new_boolean(line->in_library));
    if (line->caller != NULL)
        add_place(json_add_child(into, "caller", json_object_new_object()), line->caller);
}

static void add_holding(json_object *into, const holding *held) {
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        g_autofree char *key = g_strconcat(measures[i].name, "_bytes", NULL);
        add_count(into, key, measures[i].of(held));
    }
    add_count(into, "live_blocks", held->tally.live.count);
    add_count(into, "allocated_blocks", held->tally.made.count);
    add_count(into, "waiting_blocks", held->waiting.count);
    add_count(into, "cycles", held->cycles);
    add_count(into, "collected_bytes", held->collected.bytes);
}

static int most_first(gconstpointer left, gconstpointer right, gpointer measure) {
    holding_measure *of = *(holding_measure **)measure;
    uint64_t a = of(&(*(holder *const *)left)->held), b = of(&(*(holder *const *)right)->held);
    return (a < b) - (a > b);
}

/* The sort is stable, so ties fall to the live bytes. */
static json_object *holders_to_json(const GPtrArray *list, holding_measure *leading) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(list->len);
    g_ptr_array_extend(sorted, (GPtrArray *)list, NULL, NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (size_t m = G_N_ELEMENTS(measures); m-- > 0;) {
        g_ptr_array_sort_with_data(sorted, most_first, (gpointer)&measures[m].of);
        for (guint i = 0; i < MIN(sorted->len, LISTED_HOLDERS); i++)
            if (measures[m].of(&((const holder *)sorted->pdata[i])->held) > 0)
                g_hash_table_add(listed, sorted->pdata[i]);
    }
    g_ptr_array_sort_with_data(sorted, most_first, &leading);
    json_object *rows = json_object_new_array();
    for (guint i = 0; i < sorted->len; i++) {
        const holder *each = sorted->pdata[i];
        if (!g_hash_table_contains(listed, each))
            continue;
        json_object *row = json_add_item(rows);
        if (each->name != NULL)
            json_add_text(row, "type", each->name);
        else
            add_line(row, each);
        if (each->cycle_line != NULL)
            add_line(json_add_child(row, "cycle_site", json_object_new_object()), each->cycle_line);
        add_holding(row, &each->held);
    }
    return rows;
}

static int slowest_first(gconstpointer left, gconstpointer right) {
    const lookup_tally *a = left, *b = right;
    if (a->unequal_comparisons != b->unequal_comparisons)
        return a->unequal_comparisons < b->unequal_comparisons ? 1 : -1;
    int by_file = g_strcmp0(a->line->file, b->line->file);
    return by_file != 0 ? by_file
                        : (a->line->line > b->line->line) - (a->line->line < b->line->line);
}

static json_object *slow_lookups_to_json(const holders *known) {
    json_object *rows = json_object_new_array();
    g_autoptr(GList) tallies = g_list_sort(g_hash_table_get_keys(known->lookups), slowest_first);
    for (const GList *each = tallies; each != NULL; each = each->next) {
        const lookup_tally *tally = each->data;
        if (tally->unequal_comparisons < MAX(LEAST_UNEQUAL_COMPARISONS, tally->lookups))
            continue;
        json_object *row = json_add_item(rows);
        add_line(row, tally->line);
        json_add_text(row, "type", tally->type->name);
        add_count(row, "lookups", tally->lookups);
        add_count(row, "unequal_comparisons", tally->unequal_comparisons);
    }
    return rows;
}

static json_object *library_to_json(const census_status *status) {
    const library_cure *cure = cure_for_library(status->mapper);
    json_object *made = json_object_new_object();
    json_add_text(made, "file", status->mapper);
    json_add_text(made, "name", cure != NULL ? cure->name : NULL);
    add_count(made, "bytes", status->mapper_bytes);
    json_object *switches = json_add_child(made, "switches", json_object_new_array());
    for (size_t i = 0; cure != NULL && cure->switches[i] != NULL; i++)
        json_object_array_add(switches, json_text_new(cure->switches[i]));
    return made;
}

static json_object *account_to_json(const memory_account *account, const census_status *status) {
    json_object *made = json_object_new_object();
    json_add_number(made, "recorded_bytes", account->recorded);
    json_add_number(made, "outside_bytes", account->outside);
    json_add_number(made, "mmap_bytes", account->mapped);
    json_add_number(made, "replayed_bytes", account->replayed);
    json_add_number(made, "explained", account->replayed / (account->recorded - account->outside));
    if (status->mapper != NULL)
        json_add_child(made, "library", library_to_json(status));
    return made;
}

static json_object *remedy_to_json(const remedy *tried) {
    json_object *made = json_object_new_object();
    json_add_text(made, "arm", tried->arm);
    json_add_text(made, "environment", tried->environment);
    json_add_number(made, "end_rss_bytes", tried->end_bytes);
    json_add_number(made, "peak_rss_bytes", tried->peak_bytes);
    json_add_number(made, "returned_bytes", tried->returned_bytes);
    return made;
}

static void add_findings(json_object *into, unsigned findings) {
    json_object *names = json_add_child(into, "findings", json_object_new_array());
    for (memory_verdict each = 0; each < VERDICT_COUNT; each++)
        if (findings & 1u << each)
            json_object_array_add(names, json_object_new_string(memory_verdict_name(each)));
}

static json_object *trace_to_json(const char *path, const census *process) {
    const trace_header *header = &process->outline.header;
    json_object *made = json_object_new_object();
    g_autofree char *name = plain_text(path, "");
    json_add_text(made, "path", name);
    add_count(made, "format_version", header->version);
    json_add_flag(made, "has_lines", header->version > 1);
    json_add_flag(made, "has_types", header->has_types);
    json_add_flag(made, "has_lookups", header->has_lookups);
    json_add_flag(made, "on_other_allocator", header->on_other_allocator);
    json_add_text(made, "warning", trace_ending_warning(process->ending));
    return made;
}

json_object *analysis_process_to_json(const char *trace, const census *process,
                                      const diagnosis *found) {
    json_object *made = json_object_new_object();
    json_add_text(made, "verdict", memory_verdict_name(found->verdict));
    add_findings(made, found->findings);
    json_add_text(made, "gap", evidence_gap_name(found->gap));
    json_add_text(made, "judged_at", found->is_about_peak ? "peak" : "end");
    json_object *peak =
        json_add_child(made, "peak", account_to_json(&found->peak, &process->highest_status));
    json_add_number(peak, "excess_bytes", found->peak_excess_bytes);
    json_object *end =
        json_add_child(made, "end", account_to_json(&found->end, &process->last_status));
    json_add_number(end, "held_bytes", found->held_bytes);
    json_add_number(end, "free_bytes", found->free_bytes);
    json_add_number(end, "pinned_bytes", found->pinned_bytes);
    json_add_number(end, "retained_bytes", found->retained_bytes);
    add_count(end, "released_bytes", process->released_bytes);
    if (process->holders.all.waiting.bytes > 0) {
        json_object *collector = json_add_child(made, "collector", json_object_new_object());
        add_count(collector, "threshold", process->gc_threshold);
    }
    json_add_child(made, "trace", trace_to_json(trace, process));
    add_holding(json_add_child(made, "total", json_object_new_object()), &process->holders.all);
    return made;
}

static void add_remedies(json_object *root, const remedies *found) {
    if (found->advised != NULL)
        json_add_child(root, "setting", remedy_to_json(found->advised));
    json_object *tried = json_add_child(root, "settings_tried", json_object_new_array());
    for (guint i = 0; found->tried != NULL && i < found->tried->len; i++)
        json_object_array_add(tried, remedy_to_json(&g_array_index(found->tried, remedy, i)));
}

static json_object *timeline_to_json(const GArray *timeline) {
    json_object *rows = json_object_new_array();
    for (guint i = 0; i < timeline->len; i++) {
        const census_moment *point = &g_array_index(timeline, census_moment, i);
        json_object *row = json_add_item(rows);
        json_add_number(row, "time_ms", (double)point->clock_us / 1e3);
        add_count(row, "live_bytes", point->live_bytes);
        if (point->rss_bytes > 0)
            add_count(row, "rss_bytes", point->rss_bytes);
    }
    return rows;
}

json_object *analysis_to_json(const analysis *self) {
    json_object *root = json_object_new_object();
    json_add_text(root, "format", ANALYSIS_FORMAT);
    add_count(root, "version", ANALYSIS_VERSION);
    json_object_object_foreach (json_object_array_get_idx(self->processes, self->leader), key,
                                value)
        json_add_child(root, key, json_object_get(value));
    add_findings(root, self->findings);
    add_holding(json_add_child(root, "total", json_object_new_object()), &self->holders.all);
    add_remedies(root, &self->remedies);
    if (json_length(self->processes) > 1)
        json_add_child(root, "processes", json_object_get(self->processes));
    memory_verdict verdict = self->leading.verdict;
    holding_measure *leading = verdict == VERDICT_GROWTH          ? grown_bytes
                               : verdict == VERDICT_CYCLES        ? waiting_bytes
                               : verdict == VERDICT_FRAGMENTATION ? pinned_bytes
                                                                  : live_bytes;
    bool has_lines = json_member_flag(json_member(root, "trace", json_type_object), "has_lines");
    json_add_child(root, "sites",
                   has_lines ? holders_to_json(self->holders.lines, leading)
                             : json_object_new_array());
    json_add_child(root, "types", holders_to_json(self->holders.types, leading));
    json_add_child(root, "slow_lookups", slow_lookups_to_json(&self->holders));
    json_add_child(root, "timeline", timeline_to_json(self->timeline));
    return root;
}

/* A semicolon would begin another frame. */
static void append_frame(GString *text, const holder *line) {
    g_autofree char *frame =
        line->function == NULL
            ? g_strdup(line->file != NULL ? line->file : NO_LINE)
            : g_strdup_printf("%s (%s:%u)", line->function, line->file, line->line);
    g_string_append(text, g_strdelimit(frame, ";", ','));
}

void analysis_attach_stacks(const holders *known, output_folder *out) {
    for (size_t m = 0; m < G_N_ELEMENTS(measures); m++) {
        GString *text = g_string_new(NULL);
        for (guint i = 0; i < known->lines->len; i++) {
            const holder *line = known->lines->pdata[i];
            uint64_t bytes = measures[m].of(&line->held);
            if (bytes == 0)
                continue;
            if (line->caller != NULL) {
                append_frame(text, line->caller);
                g_string_append_c(text, ';');
            }
            append_frame(text, line);
            g_string_append_printf(text, " %" G_GUINT64_FORMAT "\n", bytes);
        }
        g_autofree char *name = g_strconcat(measures[m].name, ".folded", NULL);
        output_folder_attach(out, name, g_string_free_to_bytes(text));
    }
}
