/* A side's command, ready to run with the escort (escort.h) or without. */
#pragma once

#include "programs.h"
#include "project.h"

typedef struct {
    GStrv argv, environment;
    const char *directory;
} side_command;

/* The project's command as it stands. The functions below add to it. */
side_command side_command_of(const project *sides, side_index side);
void side_command_preload_escort(side_command *self);
void side_command_set(side_command *self, const char *variable, const char *value);
/* Either may be NULL. */
void side_command_surround(side_command *self, const char *const *before, const char *const *after);
/* Borrows from it. */
program side_command_program(const side_command *self, double timeout_s);
void side_command_clear(side_command *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(side_command, side_command_clear)

/* A path in the scratch folder, for what tools write on this side. */
char *side_output_path(const project *sides, side_index side, const char *name);
/* The same, made an empty folder. */
char *side_output_folder(const project *sides, side_index side, const char *name);
