#include "cures.h"

#include "model.h"
#include "witness.h"

/* Under CPython, a malloc may serve only the large blocks, or take pymalloc's place too. */
enum { BENEATH = 1, ALONE = 2 };

static const struct {
    const char *backend, *settings;
    int places;
    bool needs_threads, needs_timer_thread;
} cures[] = {
    {"glibc", "arena_max=1", BENEATH, .needs_threads = true},
    {"glibc", "arena_max=2", BENEATH, .needs_threads = true},
    /* Its default. Setting it stops glibc from raising this and the threshold for mmap. */
    {"glibc", "trim_threshold=128K", .places = BENEATH},
    {"jemalloc", "dirty_decay_ms=0", .places = BENEATH | ALONE},
    {"mimalloc", "purge_delay=0", .places = ALONE},
    {"jemalloc", "background_thread=on", ALONE, .needs_timer_thread = true},
};

/* A NULL backend means all, each under its own name. */
static GStrv list_cures(const cure_subject *subject, const char *name, const char *backend) {
    g_autoptr(GStrvBuilder) arms = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cures); i++) {
        /* No thread survives a fork. */
        if ((backend != NULL && !g_str_equal(backend, cures[i].backend)) ||
            (cures[i].needs_threads && !subject->has_threads) ||
            (cures[i].needs_timer_thread && (!subject->outlasts_timers || subject->forks_workers)))
            continue;
        const char *allocator = name != NULL ? name : cures[i].backend;
        g_autofree char *alone = g_strjoin(":", allocator, cures[i].settings, NULL);
        g_autofree char *beneath =
            g_str_equal(allocator, "glibc")
                ? g_strconcat(RESULTS_REFERENCE_ARM ":", cures[i].settings, NULL)
                : g_strconcat(RESULTS_REFERENCE_ARM ":" ARM_BENEATH "=", alone, NULL);
        if (subject->has_pymalloc && (cures[i].places & BENEATH))
            g_strv_builder_add(arms, beneath);
        if (!subject->has_pymalloc || (cures[i].places & ALONE))
            g_strv_builder_add(arms, alone);
    }
    return g_strv_builder_end(arms);
}

GStrv cures_for_free_memory(const cure_subject *subject) {
    return list_cures(subject, NULL, NULL);
}

GStrv cures_for_allocator(const cure_subject *subject, const char *name, const char *backend) {
    return list_cures(subject, name, backend);
}

const char *cure_line_place(bool has_several_pythons) {
    return has_several_pythons
               ? "in a `sitecustomize.py` on the program's path, so that each of its Pythons runs it"
               : "at the top of the main script, before its other imports, or if that script is "
                 "not yours in a `sitecustomize.py` on its path";
}

char *cure_side_effects(const char *threshold, const char *freeze) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (threshold != NULL)
        g_string_append_printf(
            text,
            " Dead cycles, and their finalisers, then wait for a collection after every %s new objects.",
            threshold);
    if (g_strcmp0(freeze, WITNESS_FREEZE_AT_FORK) == 0)
        g_string_append(text, " Cycles that exist at the first fork are never collected.");
    /* A module's globals are in a cycle with its functions, so either freeze keeps them. */
    if (freeze != NULL)
        g_string_append(text,
                        " Finalisers (`__del__`) of objects in cycles, and so of most globals, "
                        "no longer run at exit: close files and connections yourself.");
    return text->len > 0 ? g_strdup(text->str + 1) : NULL;
}

const library_cure *cure_for_library(const char *file_name) {
    static const library_cure arrow = {
        "pyarrow", {"ARROW_DEFAULT_MEMORY_POOL=system", "MIMALLOC_PURGE_DELAY=0"}};
    return g_str_has_prefix(file_name, "libarrow.so") ? &arrow : NULL;
}
