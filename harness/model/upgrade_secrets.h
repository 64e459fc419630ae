#pragma once

#include "json_file.h"

/* 0.1.0 stored commands and variables in the clear. Gives them the hidden form that they have
 * today, so that they compare with it and are not published again. What is hidden already stays as
 * it is. */
void upgrade_secrets(json_object *root);
