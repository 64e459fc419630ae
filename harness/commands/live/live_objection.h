/* Why an arm that ran well must still not be advised. */
#pragma once

#include "live_record.h"

typedef struct live_evidence {
    /* Has the arm's samples and the default's. */
    const results_run *samples;
    const live_survey *survey;
    /* What the default prints. */
    const output_habit *habit;
    bool is_server;
} live_evidence;

/* A static clause, or NULL. `kept` holds the arm's runs. */
const char *live_objection(const live_evidence *evidence, const deployment *self,
                           const GArray *kept);

/* Whether the default always printed the same bytes, and one of these runs did not. */
bool live_printed_otherwise(const live_evidence *evidence, const GArray *kept);
