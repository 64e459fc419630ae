#include "json_file.h"
#include "output_file.h"
#include "verdict_report.h"
#include "verdict_text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

/* GitHub drops the whole summary of a step that writes more than 1 MiB. */
enum { SUMMARY_BYTES = 1000 * 1000, SUMMARY_ROWS = 1000, TERMINAL_ROWS = 50 };

char *verdict_summary(const verdict_report *report, gsize most_bytes) {
    for (guint rows = SUMMARY_ROWS; rows > 0; rows /= 2) {
        g_autoptr(document) doc = verdict_document(report, rows);
        g_autofree char *text = document_to_markdown(doc, false);
        if (strlen(text) < most_bytes)
            return g_steal_pointer(&text);
    }
    return NULL;
}

/* Other commands of the step share the file, so this appends, in the room that they left. */
static void add_to_step_summary(const verdict_report *report, const char *path) {
    GStatBuf present = {0};
    g_stat(path, &present);
    g_autofree char *text = verdict_summary(report, (gsize)MAX(0, SUMMARY_BYTES - present.st_size));
    if (text == NULL) {
        fprintf(stderr, "objbench: GITHUB_STEP_SUMMARY is full, so nothing was added to it\n");
        return;
    }
    FILE *file = fopen(path, "a");
    bool written = file != NULL && fprintf(file, "%s\n", text) > 0;
    if ((file != NULL && fclose(file) != 0) || !written)
        fprintf(stderr, "objbench: cannot add to GITHUB_STEP_SUMMARY, '%s': %s\n", path,
                g_strerror(errno));
}

static bool write_files(const verdict_report *report, const char *folder, GError **error) {
    g_autoptr(document) doc = verdict_document(report, VERDICT_ALL_ROWS);
    g_autofree char *junit = verdict_junit(report);
    g_autofree char *summary = verdict_summary(report, SUMMARY_BYTES);
    g_autoptr(json_object) json = verdict_json(report);
    g_autofree char *json_path = g_build_filename(folder, "verdicts.json", NULL);
    return json_file_write(json, json_path, error) &&
           output_write_in(folder, "junit.xml", junit, error) &&
           output_write_in(folder, "summary.md", summary != NULL ? summary : "", error) &&
           document_write(doc, folder, error);
}

bool verdict_publish(const verdict_report *report, const char *folder, GError **error) {
    if (report->verdicts->rows->len == 0)
        return fail_input(error,
                          "nothing is left to judge; check --workloads, --arms and --threshold");
    g_autoptr(document) brief = verdict_document(report, TERMINAL_ROWS);
    document_print(brief);
    const char *step_summary = g_getenv("GITHUB_STEP_SUMMARY");
    if (step_summary != NULL && *step_summary != '\0')
        add_to_step_summary(report, step_summary);
    if (folder != NULL && !write_files(report, folder, error))
        return false;
    g_autofree char *headline = verdict_headline(report->verdicts);
    printf("\n%s\n", headline);
    if (folder != NULL)
        printf("Report: %s/report.html\n", folder);
    return true;
}
