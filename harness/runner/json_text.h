/* Prints JSON strings. A JSON library would allocate from the heap under test. */
#pragma once

void json_print_string(const char *text);
/* Prints ,"name":"text" */
void json_print_field(const char *name, const char *text);
