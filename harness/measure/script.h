/* A whole Python program as a workload: one of ours, or a user's. */
#pragma once

#include "installation.h"

#define SCRIPT_GROUP "program"

typedef struct script {
    workload_info facts;
    /* The file, and then its arguments. These may hold credentials. */
    GStrv words;
    bool is_users;
    /* What program_runs.c has learnt of it. It lasts from one plan to the next. */
    struct script_habits *habits;
    GDestroyNotify free_habits;
} script;

script *script_bundled(const char *path);
/* Reads the value of --program. */
script *script_of_user(const char *line, GError **error);
void script_free(script *self);
