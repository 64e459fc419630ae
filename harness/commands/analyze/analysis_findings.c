#include "analysis_findings.h"

#include "cures.h"
#include "deployment_collector.h"
#include "diagnosis.h"
#include "json_file.h"
#include "prediction.h"

#include <math.h>

enum { NAMED_CYCLE_TYPES = 3 };
/* The first deaths of a collection can pass for cycles, so a type needs this share of them. */
#define LEAST_CYCLES_SHARE 0.1

/* The processes of which one thing is said. */
typedef struct subject {
    /* That with the most bytes of it. */
    json_object *process;
    double bytes;
    /* " in 2 of 3 processes", or nothing for a lone process. */
    char where[64];
} subject;

static bool lists(json_object *process, const char *finding) {
    g_autoptr(GPtrArray) names = rows_of(process, "findings");
    for (guint i = 0; i < names->len; i++)
        if (g_strcmp0(json_object_get_string(names->pdata[i]), finding) == 0)
            return true;
    return g_str_equal(text_of(process, "verdict"), finding) ||
           (g_str_equal(finding, memory_verdict_name(VERDICT_UNEXPLAINED)) &&
            json_member_text(process, "gap") != NULL);
}

static subject subject_of(const page *self, const char *finding, const char *part,
                          const char *key) {
    g_autoptr(GPtrArray) processes = rows_of(self->root, "processes");
    if (processes->len == 0)
        return (subject){lists(self->root, finding) ? self->root : NULL,
                         figure_of(self->root, part, key), ""};
    subject found = {0};
    guint count = 0;
    for (guint i = 0; i < processes->len; i++) {
        json_object *each = processes->pdata[i];
        if (!lists(each, finding))
            continue;
        if (count++ == 0 || figure_of(each, part, key) > figure_of(found.process, part, key))
            found.process = each;
        found.bytes += figure_of(each, part, key);
    }
    g_snprintf(found.where, sizeof found.where, " in %u of %u processes", count, processes->len);
    return found;
}

static void say_growth(const page *self, const subject *of) {
    json_object *total = part_of(of->process, "total");
    double released = figure_of(of->process, "end", "released_bytes");
    document_finding(
        self->doc, "Growth",
        "Live bytes keep rising%s: by %s after the first quarter of the run, imports apart%s. "
        "That is a leak, unless the program means to keep what piles up here.",
        of->where, format_bytes(of->bytes).text,
        released > 0 ? ", until the program frees them as it ends" : "");
    page_add_ranking(self, page_blamed_list(self), &by_growth, LEAST_BLAMED_SHARE);
    g_autoptr(GPtrArray) rows = page_ranked(self, page_blamed_list(self), "grown_bytes", 0);
    if (rows->len > 0 && json_member_number(rows->pdata[0], "waiting_bytes") == 0 &&
        json_member_number(rows->pdata[0], "collected_bytes") >
            json_member_number(total, "grown_bytes") / 2)
        document_paragraph(
            self->doc,
            "One late collection freed them. Either a cycle held them until then, or they were dead cycles that only a full collection reaches: if `gc.collect()` frees them earlier, they were.");
}

static void say_cycle_members(const page *self) {
    g_autoptr(GPtrArray) types = page_ranked(
        self, "types", "cycles", LEAST_CYCLES_SHARE * figure_of(self->root, "total", "cycles"));
    document_paragraph(
        self->doc,
        "Break the cycle when the work is done: set the reference that points back to `None`, or make it a `weakref`.%s",
        types->len > 0 ? " The collector found cycles through:" : "");
    for (guint i = 0; i < MIN(types->len, NAMED_CYCLE_TYPES); i++) {
        json_object *type = types->pdata[i], *site = part_of(type, "cycle_site"),
                    *caller = part_of(site, "caller");
        g_autofree char *place = place_of(site), *from = caller != NULL ? place_of(caller) : NULL;
        document_item(self->doc, "`%s`, made at %s%s%s (%s times).", text_of(type, "type"), place,
                      from != NULL ? " for " : "", from != NULL ? from : "",
                      format_count(json_member_number(type, "cycles")).text);
    }
}

static void say_collecting_sooner(const page *self, json_object *process) {
    double threshold = figure_of(process, "collector", "threshold");
    if (threshold == 0) {
        document_paragraph(self->doc, "The collector is switched off. Otherwise, switch it on:");
        document_code(self->doc, "import gc; gc.enable()");
    } else if (threshold > g_ascii_strtod(CURE_LOWER_THRESHOLD, NULL)) {
        g_autofree char *line = collector_line(CURE_LOWER_THRESHOLD, NULL);
        g_autofree char *side_effects = cure_side_effects(CURE_LOWER_THRESHOLD, NULL);
        document_paragraph(
            self->doc,
            "Otherwise, collect sooner. If the program sets the threshold, lower it there; or else add this line %s.",
            cure_line_place(process != self->root));
        document_code(self->doc, line);
        document_paragraph(
            self->doc,
            "%s Those that outlive a few collections wait longer, and then " CURE_MIDDLE_THRESHOLD
            " may save more. `objbench live -- COMMAND` measures the saving and its cost.",
            side_effects);
    } else {
        document_paragraph(
            self->doc,
            "The collector's threshold is low already. Otherwise, call `gc.collect()` between units of work.");
    }
}

static void say_cycles(const page *self, const subject *of) {
    document_finding(
        self->doc, "Cycles",
        "Up to %s of dead objects wait for the collector%s, as they are in reference cycles or held by them. "
        "No allocator can free them sooner. These lines made them:",
        format_bytes(of->bytes).text, of->where);
    page_add_ranking(self, "sites", &by_waiting, LEAST_BLAMED_SHARE);
    if (page_trace_has(self, "has_types"))
        page_add_ranking(self, "types", &by_waiting, LEAST_BLAMED_SHARE);
    say_cycle_members(self);
    say_collecting_sooner(self, of->process);
}

static void say_fragmentation(const page *self, const subject *of) {
    json_object *end = part_of(of->process, "end");
    document_finding(self->doc, "Fragmentation",
                     "Scattered survivors keep free memory resident%s: %s, in an RSS of %s. They "
                     "were made among objects that have since died. Make or copy them after the "
                     "others are freed, or do that work in a process that ends.",
                     of->where, bytes_of(end, "pinned_bytes").text,
                     bytes_of(end, "recorded_bytes").text);
    page_add_ranking(self, page_blamed_list(self), &by_pinned, LEAST_BLAMED_SHARE);
}

static void say_retained(const page *self, const subject *of) {
    json_object *end = part_of(of->process, "end"), *peak = part_of(of->process, "peak");
    if (g_str_equal(text_of(of->process, "judged_at"), "peak")) {
        document_finding(
            self->doc, "Retained",
            "The allocator keeps memory that the program has freed%s: %s. The RSS peaked at %s, "
            "though no more than %s was ever live.",
            of->where, bytes_of(peak, "excess_bytes").text, bytes_of(peak, "recorded_bytes").text,
            bytes_of(part_of(of->process, "total"), "peak_bytes").text);
        return;
    }
    document_finding(
        self->doc, "Retained",
        "The allocator keeps memory that the program has freed%s: %s, in an RSS of %s.", of->where,
        bytes_of(end, "retained_bytes").text, bytes_of(end, "recorded_bytes").text);
}

static void say_fine(const page *self, const subject *of) {
    document_finding(
        self->doc, "Fine",
        "Memory shows no steady growth%s, and not enough is free or dead to matter. The %sRSS "
        "peaked at %s and ended at %s.",
        of->where, of->process != self->root ? "largest " : "",
        bytes_of(part_of(of->process, "peak"), "recorded_bytes").text,
        bytes_of(part_of(of->process, "end"), "recorded_bytes").text);
}

static double gained_bytes(json_object *account) {
    return json_member_number(account, "recorded_bytes") -
           json_member_number(account, "outside_bytes");
}

/* False if it knows no switch. */
static bool say_switches(const page *self, json_object *library) {
    g_autoptr(GPtrArray) switches = rows_of(library, "switches");
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < switches->len; i++)
        if (json_object_is_type(switches->pdata[i], json_type_string))
            g_string_append_printf(lines, "%s%s", lines->len > 0 ? "\n" : "",
                                   json_object_get_string(switches->pdata[i]));
    if (lines->len == 0)
        return false;
    document_paragraph(
        self->doc,
        "No change of `malloc` reaches that allocator. To make it give memory back, set one of these:");
    document_code(self->doc, lines->str);
    return true;
}

static void say_missing_memory(const page *self, const subject *of) {
    json_object *peak = part_of(of->process, "peak");
    bool at_end =
        prediction_explains(gained_bytes(peak), json_member_number(peak, "replayed_bytes"));
    json_object *account = at_end ? part_of(of->process, "end") : peak;
    json_object *library = part_of(account, "library");
    double gained = gained_bytes(account), explained = json_member_number(account, "explained");
    double missing = gained * (1 - explained);
    double mapped = fmin(missing, json_member_number(account, "mmap_bytes"));
    double in_library = library != NULL ? fmin(mapped, json_member_number(library, "bytes")) : 0;
    bool has_allocator = json_member_text(library, "name") != NULL && in_library > missing / 4;
    if (!isfinite(explained))
        document_finding(self->doc, "Unexplained",
                         "The trace has no RSS of the real program to hold a replay against.");
    else
        document_finding(
            self->doc, "Unexplained",
            "The trace explains only %s of the %s that the program had gained at its %s%s. %s is missing:",
            format_percent(fmax(0, explained)).text, format_bytes(gained).text,
            at_end ? "end" : "peak", of->where, format_bytes(missing).text);
    if (has_allocator)
        document_item(self->doc, "%s in %s's own allocator, in `%s`.",
                      format_bytes(in_library).text, text_of(library, "name"),
                      text_of(library, "file"));
    else if (mapped > LEAST_BLAMED_SHARE * gained)
        document_item(self->doc, "%s that the program mapped for itself with `mmap`%s%s%s.",
                      format_bytes(mapped).text, in_library > mapped / 2 ? ", from `" : "",
                      in_library > mapped / 2 ? text_of(library, "file") : "",
                      in_library > mapped / 2 ? "`" : "");
    double rest = missing - (has_allocator ? in_library : mapped);
    if (rest > LEAST_BLAMED_SHARE * gained)
        document_item(self->doc, "%s in %s, or kept by an allocator other than the default.",
                      format_bytes(rest).text,
                      page_trace_has(self, "has_lines")
                          ? "stacks or shared memory"
                          : "C libraries, `mmap` or threads' heaps, which version 1 lacks");
    if (!has_allocator || !say_switches(self, library))
        document_paragraph(self->doc, "`objbench live -- COMMAND` measures the real program.");
}

static void say_unexplained(const page *self, const subject *of) {
    json_object *end = part_of(of->process, "end");
    const char *gap = text_of(of->process, "gap");
    if (g_str_equal(gap, evidence_gap_name(GAP_ALLOCATOR))) {
        document_finding(
            self->doc, "Unexplained",
            "Memory is free%s: %s, in an RSS of %s. A replay cannot tell why, as the program %s. "
            "Record it on the default allocator, or compare allocators with `objbench live -- COMMAND`.",
            of->where, bytes_of(end, "free_bytes").text, bytes_of(end, "recorded_bytes").text,
            json_member_flag(part_of(of->process, "trace"), "on_other_allocator")
                ? "ran on another allocator"
                : "ran on another allocator, or tuned or trimmed its heap");
    } else if (g_str_equal(gap, evidence_gap_name(GAP_PHASES))) {
        document_finding(
            self->doc, "Unexplained",
            "Live bytes rise%s, and a trace of version %.0f cannot tell a leak from imports or from dead cycles. Record it again.",
            of->where, figure_of(of->process, "trace", "format_version"));
        page_add_ranking(self, page_blamed_list(self), &by_peak, LEAST_BLAMED_SHARE);
    } else {
        say_missing_memory(self, of);
    }
}

static void say_finding(const page *self, memory_verdict finding) {
    static const struct {
        void (*say)(const page *, const subject *);
        const char *part, *key;
    } ways[VERDICT_COUNT] = {
        [VERDICT_GROWTH] = {say_growth, "total", "grown_bytes"},
        [VERDICT_CYCLES] = {say_cycles, "total", "waiting_bytes"},
        [VERDICT_FRAGMENTATION] = {say_fragmentation, "end", "pinned_bytes"},
        [VERDICT_RETAINED] = {say_retained, "end", "retained_bytes"},
        [VERDICT_FINE] = {say_fine, "peak", "recorded_bytes"},
        [VERDICT_UNEXPLAINED] = {say_unexplained, "peak", "recorded_bytes"},
    };
    subject of =
        subject_of(self, memory_verdict_name(finding), ways[finding].part, ways[finding].key);
    if (of.process != NULL)
        ways[finding].say(self, &of);
}

static void say_setting(const page *self) {
    json_object *setting = part_of(self->root, "setting");
    g_autoptr(GPtrArray) tried = rows_of(self->root, "settings_tried");
    if (setting == NULL) {
        if (tried->len > 0)
            document_paragraph(self->doc,
                               "None of the %u allocator settings that were replayed "
                               "returns half of the free memory.",
                               tried->len);
        return;
    }
    document_finding(self->doc, "Setting",
                     "A replay on `%s` returns %s: it peaks at %s and ends at %s. It may cost CPU "
                     "time, which `objbench live --arms %s -- COMMAND` measures. To use it, set:",
                     text_of(setting, "arm"), bytes_of(setting, "returned_bytes").text,
                     bytes_of(setting, "peak_rss_bytes").text,
                     bytes_of(setting, "end_rss_bytes").text, text_of(setting, "arm"));
    document_code(self->doc, text_of(setting, "environment"));
}

static void say_slow_lookups(const page *self) {
    g_autoptr(GPtrArray) rows = rows_of(self->root, "slow_lookups");
    if (rows->len == 0) {
        if (page_trace_has(self, "has_lookups"))
            document_paragraph(self->doc,
                               "No set or dict lookup is slowed by keys that share a hash.");
        return;
    }
    document_finding(self->doc, "Slow lookups",
                     "Many unequal keys share a hash, so each set or dict lookup compares them one "
                     "by one. In a class of your own, have `__hash__` hash a tuple of the fields "
                     "that `__eq__` compares. "
                     "`objbench keys --hashes` examines the keys of one collection.");
    guint left_out = rows->len - MIN(rows->len, self->rows);
    g_ptr_array_set_size(rows, (gint)(rows->len - left_out));
    bool callers = page_has_caller_column(self, rows);
    document_table *table = page_begin_table(self, "Line", callers);
    table_column(table, "Keys", ALIGN_LEFT);
    table_column(table, "Lookups", ALIGN_RIGHT);
    table_column(table, "Unequal comparisons", ALIGN_RIGHT);
    for (guint i = 0; i < rows->len; i++) {
        double lookups = json_member_number(rows->pdata[i], "lookups");
        double unequal = json_member_number(rows->pdata[i], "unequal_comparisons");
        page_begin_place_row(self, table, rows->pdata[i], callers);
        table_cell(table, CELL_PLAIN, "%s", text_of(rows->pdata[i], "type"));
        table_cell(table, CELL_PLAIN, "%s", format_count(lookups).text);
        table_cell(table, CELL_BAD, "%s", format_count(unequal).text);
        table_detail(table, "%s each", format_number(unequal / lookups).text);
        page_end_place_row(self, table, rows->pdata[i]);
    }
    if (left_out > 0)
        document_note(self->doc, "The JSON has %u more.", left_out);
}

void findings_say(const page *self) {
    const char *verdict = text_of(self->root, "verdict");
    for (memory_verdict each = 0; each < VERDICT_COUNT; each++)
        if (g_str_equal(verdict, memory_verdict_name(each)))
            say_finding(self, each);
    for (memory_verdict each = 0; each < VERDICT_COUNT; each++)
        if (!g_str_equal(verdict, memory_verdict_name(each)) && each != VERDICT_FINE)
            say_finding(self, each);
    say_setting(self);
    say_slow_lookups(self);
}
