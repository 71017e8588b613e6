#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, const char *format, ...) {
    Error next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    /* Messages quote users' text, which must not break the line or steer a terminal. */
    for (char *c = next.text; *c; c++)
        *c = (unsigned char)*c < ' ' ? '?' : *c;
    *error = next;
}
