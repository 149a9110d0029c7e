#include "fault.h"

#include <stdarg.h>
#include <stdio.h>

bool bj_fault_set(struct bj_fault *fault, enum bj_fault_kind kind, const char *format, ...)
{
    fault->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->cause, sizeof fault->cause, format, arguments);
    va_end(arguments);
    /*
     * Protobuf refuses a string that is not UTF-8, which a cut or a localised strerror could make it. And a peer's text
     * must not start a line of its own in a log.
     */
    for (char *next = fault->cause; *next != '\0'; next++) {
        if ((unsigned char)*next < ' ' || (unsigned char)*next > '~') {
            *next = '?';
        }
    }
    return false;
}
