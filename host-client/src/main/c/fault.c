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
    /* Protobuf refuses a string that is not UTF-8, which a cut or a localised strerror could make it. */
    for (char *next = fault->cause; *next != '\0'; next++) {
        if ((unsigned char)*next > 0x7f) {
            *next = '?';
        }
    }
    return false;
}
