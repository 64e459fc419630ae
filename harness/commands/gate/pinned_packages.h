/* A change may pin another release of a Python package, which only an install can bring in. */
#pragma once

#include "provenance.h"

/* NULL, or sentences that name a package which the sides pin differently and still both ran in one
 * release, and the remedy. */
char *pinned_packages_objection(const project *sides, const used_files files[SIDE_CONTROL]);
