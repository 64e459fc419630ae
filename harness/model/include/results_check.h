/* Finds figures that cannot be true, by the ranges in the table of metrics.
 *
 * Growth of RSS may be below 0, since a purge can return pages that the allocator held before
 * set-up, but never by more than the process held then. A row that does not say how much that was
 * comes from a runner whose baseline could be wrong. Its negative figures are withheld: they stay
 * in the file, a warning names them, and nothing shows or judges them. */
#pragma once

#include "model.h"

/* For fresh results: fails each row that has such a figure, and then fails as a run does. */
bool results_check_measured(results_run *run, GError **error);

/* For stored results: a usage error for such a figure in a row that has not failed, or if two arms
 * that must agree on a workload's checksum do not. */
bool results_check_stored(results_run *run, GError **error);

/* A time that leaves out keys is right for the others, and wrong for the file. Both checks warn of
 * it by themselves. */
void results_warn_of_keys_left_out(results_run *run, const results_row *row, double left_out);
