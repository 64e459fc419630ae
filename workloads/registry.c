/* Joins the groups that objbench_add_workload() listed into one sequence. */
#include "workload.h"

#define ENTRY(group) extern const wl_workload wl_group_##group[];
#include WL_REGISTRY
#undef ENTRY

static const wl_workload *const groups[] = {
#define ENTRY(group) wl_group_##group,
#include WL_REGISTRY
#undef ENTRY
};

const wl_workload *wl_workload_at(size_t index) {
    for (size_t group = 0; group < sizeof groups / sizeof *groups; group++)
        for (const wl_workload *workload = groups[group]; workload->name != NULL; workload++)
            if (index-- == 0)
                return workload;
    return NULL;
}
