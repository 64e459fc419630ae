/* Prints what this runner offers, as one JSON object. */
#pragma once

void describe_runner(void);
