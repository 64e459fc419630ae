/* The words for an analysis's verdict, and for whatever else it found. */
#pragma once

#include "analysis_tables.h"

void findings_say(const page *self);
