/* What the shared options ask of a command that measures workloads on arms. */
#pragma once

#include "cli.h"
#include "measure.h"

typedef struct measure_request {
    cli_options options;
    installation *install;
    /* Of job and of arm. The plan borrows them. */
    GPtrArray *jobs, *arms;
    /* named_text: the default arms that cannot run, and why. */
    GPtrArray *left_out;
    /* Borrowed from the options. */
    arm_extras extras;
    bool takes_programs;
    measure_plan plan;
} measure_request;

/* As cli_read_options, and then sets the plan but for its arms and jobs. */
bool measure_request_read(const cli_command *command, const GOptionEntry *own, int *argc,
                          char ***argv, measure_request *self, GError **error);

/* Whether the user named workloads or inputs. */
bool measure_request_names_work(const measure_request *self);

/* Each opens the installation if need be, and completes the plan. The second argument serves when
 * the user named none; NULL means all. */
bool measure_request_choose_jobs(measure_request *self, const char *workloads, GError **error);
bool measure_request_choose_arms(measure_request *self, const char *arms, GError **error);
const installation *measure_request_install(measure_request *self, GError **error);

void measure_request_clear(measure_request *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(measure_request, measure_request_clear)
