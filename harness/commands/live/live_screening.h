/* Chooses, from one run of each arm, those that get the fresh rounds that advice needs. */
#pragma once

#include "live_rows.h"

enum { LIVE_USUAL_FINALISTS = 3, LIVE_MOST_FINALISTS = 4 };

/* The names, borrowed, of at most `most` arms. Those past the usual number promise much. */
GPtrArray *live_finalists(const results_run *first_round, guint most);
