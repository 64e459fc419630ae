/* What it takes for a side's Python to run that side's code, in an environment that both share. */
#pragma once

#include "project.h"

/* Before the build: removes compiled modules, which only a folder's copy would have, and adds the
 * working tree's generated files of the version, which a commit lacks. */
void python_side_level(const project *sides, side_index side);

/* After the build: if that installed the project, keeps a copy of what it installed, since the next
 * side's build replaces it. */
bool python_side_keep_install(const project *sides, side_index side, GError **error);

/* Has every Python import the side's own code, under a fixed hash seed. Takes over `environment`.
 */
GStrv python_side_environment(const project *sides, side_index side, GStrv environment);

/* Puts the escort's modules where that environment finds them. */
bool python_side_copy_escort(const project *sides, GError **error);
