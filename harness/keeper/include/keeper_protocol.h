/* What the keeper tells objbench over a socket. Once the socket closes, it kills all it keeps. */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#define KEEPER_PROGRAM "objbench-keeper"
/* It precedes each entry of the keeper's environment, so that only the command obeys them. */
#define KEEPER_VARIABLE_PREFIX "_"

enum { KEEPER_CHANNEL_FD = 3 };

typedef struct keeper_news {
    enum { KEEPER_STARTED, KEEPER_COMMAND_ENDED, KEEPER_ALL_ENDED } what;
    pid_t keeper, command;
    /* At the start, 0 or why exec failed. At the command's end, as wait gives it. */
    int status;
    /* On the steady clock. */
    double time_s;
    /* Of all that has ended. */
    struct rusage usage;
} keeper_news;
