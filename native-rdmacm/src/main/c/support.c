/* Errors and the clock, for the common code and the providers alike. */
#include "provider.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

int bj_fail(struct bj_error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return -code;
}

void bj_lane_break(struct bj_lane *lane, const char *format, ...)
{
    if (lane->broken) {
        return;
    }
    lane->broken = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(lane->cause.text, sizeof lane->cause.text, format, arguments);
    va_end(arguments);
}

int64_t bj_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * BJ_NS_PER_SECOND + now.tv_nsec;
}

struct timespec bj_to_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / BJ_NS_PER_SECOND, .tv_nsec = ns % BJ_NS_PER_SECOND};
}
