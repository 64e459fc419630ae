/* Joins the groups that objbench_add_workload() listed into one sequence. */
#include "differences.h"

#include "support/usable_cores.h"

#define ENTRY(group) extern const wl_workload wl_group_##group[];
#include WL_REGISTRY
#undef ENTRY

static const wl_workload *const groups[] = {
#define ENTRY(group) wl_group_##group,
#include WL_REGISTRY
#undef ENTRY
};

/* More threads than cores would measure the scheduler. */
static bool fits_machine(const wl_workload *workload) {
    static size_t cores;
    if (!(workload->flags & WL_THREADED))
        return true;
    if (cores == 0)
        cores = usable_cores();
    return workload->parameter <= cores;
}

const wl_workload *wl_workload_at(size_t index) {
    for (size_t group = 0; group < sizeof groups / sizeof *groups; group++)
        for (const wl_workload *workload = groups[group]; workload->name != NULL; workload++)
            if (wl_binding_runs(workload) && fits_machine(workload) && index-- == 0)
                return workload;
    return NULL;
}

const char *wl_workload_difference(const wl_workload *workload) {
    return wl_binding_difference(workload);
}
