/* A small program to gate: it counts made-up words in a hash table, WORK times over. One more unit
 * of WORK is exactly that much more of the same. With -DBALLAST_MIB it also holds that much memory.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 14, WORDS = 3000, VOCABULARY = 2000 };

static unsigned count_distinct_words(void) {
    static char *table[SLOTS];
    unsigned distinct = 0;
    uint32_t state = 1;
    for (int i = 0; i < WORDS; i++) {
        char word[16];
        state = state * 1664525U + 1013904223U;
        snprintf(word, sizeof word, "w%u", (state >> 8) % VOCABULARY);
        uint32_t slot = 0;
        for (const char *letter = word; *letter != '\0'; letter++)
            slot = slot * 131 + (uint32_t)*letter;
        while (table[slot % SLOTS] != NULL && strcmp(table[slot % SLOTS], word) != 0)
            slot++;
        if (table[slot % SLOTS] == NULL) {
            table[slot % SLOTS] = strdup(word);
            distinct++;
        }
    }
    for (int i = 0; i < SLOTS; i++) {
        free(table[i]);
        table[i] = NULL;
    }
    return distinct;
}

unsigned count_words(int times) {
    unsigned total = 0;
    for (int i = 0; i < times * WORK; i++)
        total += count_distinct_words();
    return total;
}

#ifndef NO_MAIN
int main(int argc, char **argv) {
#ifdef BALLAST_MIB
    static volatile char ballast[BALLAST_MIB << 20];
    for (size_t i = 0; i < sizeof ballast; i += 1024)
        ballast[i] = 1;
#endif
    printf("%u\n", count_words(argc > 1 ? atoi(argv[1]) : 1));
    return 0;
}
#endif
