/* The text of a double, as Python's repr prints it, whatever the locale. */
#pragma once

#include <stddef.h>

enum { FLOAT_TEXT_SIZE = 32 };

/* Returns the length written. The text has no terminator. */
size_t oc_float_text(double value, char text[FLOAT_TEXT_SIZE]);
