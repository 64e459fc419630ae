/* Prints what this runner offers, as one JSON object. */
#pragma once

void describe_runner(void);
/* Prints the backend's traits under the settings applied, as JSON. */
void describe_traits(void);
