/* A transcript is a header line, episodes, and "end". An episode is "episode HASH_SEED NAME" and
 * then a line for each instruction, with what it did after a tab. */
#include "replay.h"

#include "machine.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define HEADER "objbench-transcript 1 "
#define EPISODE "episode "

typedef struct {
    replay_totals totals;
    size_t line_number;
    /* The line that opened the episode; NULL outside one, or once it has gone wrong. */
    char *episode;
    bool ended;
    GString *observation;
} replay;

static void complain(replay *self, const char *problem) {
    fprintf(stderr, "line %zu (%s): %s\n", self->line_number,
            self->episode != NULL ? self->episode : "no episode", problem);
    self->totals.mismatches++;
}

static void close_episode(replay *self) {
    if (self->episode != NULL && machine_close() > 0)
        complain(self, "objcore leaked memory");
    g_clear_pointer(&self->episode, g_free);
}

static void check_step(replay *self, char *line) {
    char *expected = line + strcspn(line, "\t");
    if (*expected != '\0')
        *expected++ = '\0';
    if (machine_step(line, self->observation) != STEP_DONE ||
        strcmp(expected, self->observation->str) != 0) {
        g_autofree char *problem =
            g_strdup_printf("mismatch in %.200s\n  CPython: %s\n  objcore: %s", line, expected,
                            self->observation->str);
        complain(self, problem);
        close_episode(self);
        return;
    }
    self->totals.operations++;
    self->totals.with_heap += strstr(expected, "| gc=") != NULL;
    self->totals.errors += strstr(expected, "Error |") != NULL;
}

static void read_line(replay *self, char *line) {
    self->ended = strcmp(line, "end") == 0;
    if (self->line_number == 1) {
        if (!g_str_has_prefix(line, HEADER))
            complain(self, "not a version 1 transcript");
    } else if (g_str_has_prefix(line, EPISODE)) {
        close_episode(self);
        self->episode = g_strdup(line);
        machine_open((uint32_t)strtoul(line + strlen(EPISODE), NULL, 10));
    } else if (self->episode != NULL && !self->ended) {
        check_step(self, line);
    }
}

replay_totals replay_transcript(FILE *transcript) {
    g_autoptr(GString) observation = g_string_new("");
    replay self = {.observation = observation};
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, transcript) >= 0) {
        self.line_number++;
        read_line(&self, g_strchomp(line));
    }
    free(line);
    close_episode(&self);
    if (!self.ended)
        complain(&self, "the transcript is cut short");
    return self.totals;
}
