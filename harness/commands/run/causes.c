/* The sections on where a large workload's time goes: the kernel, and the collector. */
#include "parts.h"

void part_kernel(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) workloads = survey_measured(facts, facts->workloads, METRIC_MINOR_FAULTS);
    if (workloads->len == 0)
        return;
    document_heading(doc, 1, "Page faults");
    document_paragraph(doc, "The page faults of a pass or a program, and below them the kernel's "
                            "share of its time. Most gaps on large workloads come from these.");
    table_of_two_medians(doc, facts, workloads, METRIC_MINOR_FAULTS, METRIC_KERNEL_SHARE);
}

void part_collector(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) workloads =
        survey_measured(facts, facts->workloads, METRIC_GC_COLLECTIONS);
    if (workloads->len == 0)
        return;
    document_heading(doc, 1, "The collector");
    document_paragraph(doc, "Its share of the time, and below that its longest pause.");
    table_of_two_medians(doc, facts, workloads, METRIC_GC_SHARE, METRIC_GC_LONGEST_PAUSE);
    document_paragraph(doc, "The collections of a pass, and below them the most dead objects that "
                            "waited for one.");
    table_of_two_medians(doc, facts, workloads, METRIC_GC_COLLECTIONS, METRIC_GC_MOST_GARBAGE);
}
