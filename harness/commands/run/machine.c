/* The section that says where, and with what, a run was made. */
#include "report.h"

#include <string.h>

static char *title_of(const char *key) {
    static const char *const titles[][2] = {
        {"cpu", "CPU"}, {"os", "OS"}, {"objbench_version", "objbench"}};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (g_str_equal(key, titles[i][0]))
            return g_strdup(titles[i][1]);
    char *title = g_strdelimit(g_strdup(key), "_", ' ');
    title[0] = g_ascii_toupper(title[0]);
    return title;
}

static void add_context(document *doc, const results_run *run) {
    document_table *table = document_add_table(doc);
    table_column(table, "Fact", ALIGN_LEFT);
    table_column(table, "Value", ALIGN_LEFT);
    for (guint i = 0; i < run->context->len; i++) {
        const results_fact *fact = g_ptr_array_index(run->context, i);
        g_autofree char *title = title_of(fact->key);
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", title);
        table_cell(table, CELL_PLAIN, "%s", fact->value);
    }
}

static void add_arms(document *doc, const results_run *run) {
    document_table *table = document_add_table(doc);
    table_column(table, "Arm", ALIGN_LEFT);
    table_column(table, "Version", ALIGN_LEFT);
    table_column(table, "Settings", ALIGN_LEFT);
    for (guint i = 0; i < run->arms->len; i++) {
        const results_arm *arm = results_arm_at(run, i);
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", arm->name);
        if (arm->missing != NULL) {
            table_cell(table, CELL_WARNING, "not run");
            table_cell(table, CELL_MUTED, "%s", arm->missing);
            continue;
        }
        const char *version = arm->version != NULL ? arm->version : "";
        if (arm->python != NULL && arm->build != NULL)
            table_cell(table, CELL_PLAIN, "%s, %s, at %s", version, arm->build, arm->python);
        else
            table_cell(table, CELL_PLAIN, "%s", version);
        bool tuned = arm->settings != NULL && arm->settings[0] != '\0';
        table_cell(table, tuned ? CELL_PLAIN : CELL_MUTED, "%s",
                   tuned ? arm->settings : "defaults");
    }
}

void report_add_machine(document *doc, const results_run *run) {
    document_heading(doc, 1, "Machine and versions");
    if (run->context->len > 0)
        add_context(doc, run);
    if (run->arms->len > 0)
        add_arms(doc, run);
}
