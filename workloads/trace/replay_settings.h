/* The arm settings that size the freelists which the replay models and objcore lacks. */
#pragma once

#include "trace_format.h"

enum { REPLAY_FIRST_SETTING_LIST = TRACE_LIST_SLICE };

/* "freelist.slice" and so on, in static storage. NULL past the last. */
const char *replay_setting_name(size_t index);

/* Reads a capacity as objcore's settings are read. */
bool replay_setting_parse(const char *text, uint32_t *capacity);
