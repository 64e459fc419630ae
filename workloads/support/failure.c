#include "failure.h"

#include <stdarg.h>
#include <stdio.h>

bool wl_fail(wl_context *context, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->error, sizeof context->error, format, arguments);
    va_end(arguments);
    return false;
}

bool wl_reject_input(wl_context *context, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->error, sizeof context->error, format, arguments);
    va_end(arguments);
    context->bad_input = true;
    return false;
}
