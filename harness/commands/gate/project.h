/* The two sides of anyone's project, each copied and built apart, and the command to run in them.
 */
#pragma once

#include "checkout.h"
#include "gate_session.h"

typedef struct {
    /* As typed: a git ref or a folder. */
    const char *names[SIDE_CONTROL];
    /* Steps, each still to be split into words. May be NULL. */
    const char *const *builds;
    const char *const *command;
} project_request;

typedef struct {
    project_request request;
    checkout_source sources[SIDE_CONTROL];
    /* of GStrv. */
    GPtrArray *build_steps;
    /* The top of the repository around the current folder, or NULL. */
    char *top;
    /* A temporary folder, which goes when this does. */
    char *scratch;
    /* As checkout_check_sides gives it. */
    char *same;
    /* of char *. */
    GPtrArray *warnings;

    /* of char *, the innermost first: the real paths at which the user keeps the project. */
    GPtrArray *origins;

    /* Once built: the folder of each side's copy that stands for those, where the side runs, and
     * what. The control has a copy of OLD, so that the two cannot meet in a file. */
    char *roots[SIDE_COUNT], *directories[SIDE_COUNT], *executables[SIDE_COUNT];
    GStrv commands[SIDE_COUNT], environments[SIDE_COUNT];
    /* As side_files_changed gives them for the roots, before the builds. */
    GPtrArray *changed;
    /* When NEW's build began and ended, on the clock of files' times. */
    gint64 last_build_us[2];
    /* As fresh_code_list gives them. */
    GPtrArray *code[SIDE_COUNT];
} project;

/* Finds out what each side is, without building anything. Borrows what the request points to. */
project *project_identify(const project_request *request, GError **error);
bool project_build(project *self, GError **error);
/* Whether a file written in the current folder would be in the user's repository or in a side. */
bool project_holds_current_folder(const project *self);
void project_free(project *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(project, project_free)
