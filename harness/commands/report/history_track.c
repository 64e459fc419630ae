#include "history_track.h"

#include "context.h"

static void free_line(void *data) {
    history_line *line = data;
    g_free((void *)line->rows);
    g_free(line);
}

static void free_group(void *data) {
    history_group *group = data;
    g_free(group->name);
    g_ptr_array_unref(group->workloads);
    g_ptr_array_unref(group->lines);
    g_free(group);
}

history_track *history_track_new(void) {
    history_track *track = g_new0(history_track, 1);
    track->runs = g_ptr_array_new();
    track->numbers = g_array_new(false, false, sizeof(guint));
    track->arms = g_ptr_array_new();
    track->groups = g_ptr_array_new_with_free_func(free_group);
    track->changed = g_ptr_array_new();
    return track;
}

void history_track_free(history_track *track) {
    g_ptr_array_unref(track->runs);
    g_array_unref(track->numbers);
    g_ptr_array_unref(track->arms);
    g_ptr_array_unref(track->groups);
    g_ptr_array_unref(track->changed);
    g_free(track);
}

static void add_once(GPtrArray *names, const char *name) {
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (char *)name);
}

static history_group *group_of(history_track *track, const char *workload) {
    g_autofree char *name = results_group_of(workload);
    for (guint i = track->groups->len; i-- > 0;)
        if (g_str_equal(((history_group *)track->groups->pdata[i])->name, name))
            return track->groups->pdata[i];
    history_group *group = g_new0(history_group, 1);
    group->name = g_steal_pointer(&name);
    group->workloads = g_ptr_array_new();
    group->lines = g_ptr_array_new_with_free_func(free_line);
    g_ptr_array_add(track->groups, group);
    return group;
}

/* A workload keeps its name when its size, or a user's file, changes. Its checksum does not. */
static void add_line(history_track *track, const results_run *newest_run,
                     const results_row *newest) {
    history_line *line = g_new(history_line, 1);
    *line = (history_line){newest->workload, newest->arm,
                           g_new0(const results_row *, track->runs->len)};
    for (guint i = 0; i < track->runs->len; i++) {
        const results_row *row = results_find_row(track->runs->pdata[i], line->workload, line->arm);
        if (row == NULL || row->error != NULL)
            continue;
        if (g_strcmp0(row->checksum, newest->checksum) == 0 &&
            results_find_workload(track->runs->pdata[i], line->workload)->revision ==
                results_find_workload(newest_run, line->workload)->revision &&
            context_same_work(track->runs->pdata[i], newest_run, line->workload))
            line->rows[i] = row;
        else
            add_once(track->changed, line->workload);
    }
    history_group *group = group_of(track, line->workload);
    g_ptr_array_add(group->lines, line);
    add_once(group->workloads, line->workload);
    add_once(track->arms, line->arm);
}

void history_track_line_up(history_track *track, const selection *picked) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint r = track->runs->len; r-- > 0;) {
        g_autoptr(GPtrArray) rows = selection_rows(picked, track->runs->pdata[r]);
        for (guint i = 0; i < rows->len; i++) {
            const results_row *row = rows->pdata[i];
            if (row->error == NULL &&
                g_hash_table_add(seen, g_strconcat(row->workload, "\n", row->arm, NULL)))
                add_line(track, track->runs->pdata[r], row);
        }
    }
}
