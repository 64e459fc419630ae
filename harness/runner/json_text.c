#include "json_text.h"

#include <stdio.h>

void json_print_string(const char *text) {
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c != '\0'; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\')
            printf("\\u%04x", *c);
        else
            putchar(*c);
    }
    putchar('"');
}

void json_print_field(const char *name, const char *text) {
    printf(",\"%s\":", name);
    json_print_string(text);
}
