/* Leads what points into the user's own copy of the project to a side's copy instead. */
#pragma once

#include "project.h"

/* The part of a real path below the place where the user keeps the project; NULL if it is not
 * there, or is among installed packages. */
const char *redirect_inner_path(const project *sides, const char *real_path);

/* Puts the side's own folder before each such entry of PATH, PYTHONPATH and their like. Takes over
 * `environment`, as g_environ_setenv does. */
GStrv redirect_environment(const project *sides, side_index side, GStrv environment);

/* The words with each absolute path to a file that both sides have, or to a folder in which they
 * differ, as the side's own. Others, such as untracked input, stay shared. */
GStrv redirect_words(const project *sides, side_index side, const char *const *words);
