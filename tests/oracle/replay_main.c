/* oracle_replay < TRANSCRIPT: exits with 1 unless objcore does exactly what CPython did. */
#include "replay.h"

int main(void) {
    replay_totals totals = replay_transcript(stdin);
    printf("%zu operations agree (%zu with their use of memory, %zu errors), %zu mismatches\n",
           totals.operations, totals.with_heap, totals.errors, totals.mismatches);
    return totals.mismatches > 0 || totals.operations == 0;
}
