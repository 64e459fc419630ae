/* perf and strace: what they can see for this user on this machine, and how to start them. */
#pragma once

#include "model.h"
#include "pass.h"
#include "scratch.h"

#define PROFILE_SAMPLES_PER_SECOND "1999"

/* perf's names for the hardware events that are counted. Ends with NULL. */
extern const char *const hardware_events[];

typedef struct profile_tools {
    scratch_folder *folder;
    /* In that folder: perf's two FIFOs and settings, and the file that every tool writes. */
    char *control, *ack, *settings, *output;
    bool sees_kernel, has_counters;
    /* Why system calls cannot be counted, or NULL. */
    char *no_strace;
} profile_tools;

/* Tries each tool. Fails, with the remedy, only if perf cannot sample at all. */
profile_tools *profile_tools_open(GError **error);
/* Records what they can see, with a note for each thing that they cannot. */
void profile_tools_describe(const profile_tools *tools, results_run *run);
void profile_tools_free(profile_tools *tools);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile_tools, profile_tools_free)

typedef enum { TOOL_SAMPLER, TOOL_COUNTERS, TOOL_STRACE } profile_tool;

/* Runs a job under a tool that watches its measured region. Returns what pass_run does and, unless
 * the one sample has failed, sets `findings` to the text for perf_output.h or strace_output.h. */
GPtrArray *profile_tools_watch(const profile_tools *tools, profile_tool tool, const arm *self,
                               const job *work, pass_options options, char **findings,
                               GError **error);
