/* This process's resident memory, from /proc. ru_maxrss will not do: it is inherited across exec,
 * so it would depend on the size of whatever launched us. */
#pragma once

#include <stdbool.h>

typedef struct memory_usage {
    double rss_bytes, peak_rss_bytes;
    /* The part of the RSS in anonymous huge pages. NAN in an estimate. */
    double huge_page_bytes;
} memory_usage;

/* Neither allocates. The first walks the page tables, so its RSS is exact. The second's RSS, and
 * the peak of both, are the kernel's counters. */
bool memory_usage_read(memory_usage *usage);
bool memory_usage_estimate(memory_usage *usage);
/* How far those counters may be off, since each CPU holds back a batch of pages. */
double memory_usage_slack_bytes(void);

/* Makes all loaded code and some stack resident, so that later growth is the heap's alone, and
 * restarts the kernel's record of the peak. */
void memory_usage_prepare(void);
