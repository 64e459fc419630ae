/* Conversion between magnitudes and "groups": base 10^9 digits, lowest first. Nothing here
 * allocates, and small numbers need no scratch. */
#pragma once

#include "int_digits.h"

#define GROUP_WIDTH 9
#define GROUP_BASE UINT32_C(1000000000)
/* Up to this many groups are converted digit by digit. */
#define DECIMAL_CUTOFF 128

/* A group is smaller than a digit, so `count` groups fit in `count` digits, and both conversions
 * work in place on one array of that length. */
size_t oc_decimal_scratch(size_t count);
void oc_decimal_to_digits(digit *number, size_t count, digit *scratch);
/* The magnitude must be below 10^(9 * count). */
void oc_decimal_from_digits(digit *number, size_t count, digit *scratch);
