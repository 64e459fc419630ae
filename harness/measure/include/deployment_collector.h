/* An arm's settings of the collector. They are deployed as a line of Python, which the witness
 * carries out in a measured run. */
#pragma once

#include "arm_spec.h"
#include "witness.h"

/* Refuses a value that no line stands for. */
bool collector_check_settings(const arm_spec *spec, GError **error);
bool collector_is_tuned(const arm_spec *spec);
/* Has the witness apply them. Takes over `environment`. */
GStrv collector_environment(const arm_spec *spec, GStrv environment);
/* Why they are not in force in the CPython that gave this testimony, or NULL. */
char *collector_refute(const arm_spec *spec, const testimony *told);

/* The line for the top of a program; NULL if both settings are. Free with g_free. */
char *collector_line(const char *threshold, const char *freeze);
