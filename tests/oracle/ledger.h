/* A record of allocator calls, with the size of every block. */
#pragma once

#include <glib.h>

void ledger_open(void);
/* Returns how many blocks are still allocated. */
size_t ledger_close(void);

/* An allocation has no `old` block, and a release no `block`. Returns the old size. */
size_t ledger_note(void *old, void *block, size_t size);

/* The calls since the last ledger_forget, such as " +32 -56 64>128". */
const GString *ledger_calls(void);
void ledger_forget(void);
