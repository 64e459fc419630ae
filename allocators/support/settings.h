/* Reads the values of settings, and words the errors, the same way for every backend. */
#pragma once

#include "backend.h"

#include <stdint.h>

/* Fills in the error and returns false. */
bool oc_backend_fail(oc_backend_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A decimal integer from `least` to `most`. K, M or G after it multiplies by a power of 1024. */
bool oc_backend_parse_number(const char *name, const char *text, int64_t least, int64_t most,
                             int64_t *number, oc_backend_error *error);

/* on, true or 1; off, false or 0. */
bool oc_backend_parse_switch(const char *name, const char *text, bool *on, oc_backend_error *error);

/* The position of `name` in a list that ends with a NULL name. Otherwise -1, and an error. */
int oc_backend_find_setting(const oc_backend_setting *settings, const char *name,
                            oc_backend_error *error);

bool oc_backend_check_read_back(const char *name, int64_t wanted, int64_t found,
                                oc_backend_error *error);

bool oc_backend_export_number(const char *variable, int64_t number, oc_backend_error *error);

/* Adds an item to the end of the list in an environment variable. */
bool oc_backend_export_item(const char *variable, char separator, const char *item,
                            oc_backend_error *error);
