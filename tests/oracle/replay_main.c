/* oracle_replay [SETTING=VALUE...] < TRANSCRIPT: exits with 1 unless objcore does exactly what
 * CPython did. */
#include "replay.h"

#include <string.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        char *value = argv[i], *name = strsep(&value, "=");
        if (value == NULL || !model_apply_setting(name, value)) {
            fprintf(stderr, "bad setting: %s\n", name);
            return 2;
        }
    }
    replay_totals totals = replay_transcript(stdin);
    printf("%zu operations agree (%zu with their use of memory, %zu errors), %zu mismatches\n",
           totals.operations, totals.with_heap, totals.errors, totals.mismatches);
    return totals.mismatches > 0 || totals.operations == 0;
}
