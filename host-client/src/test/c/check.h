/* The little that the unit tests need of a framework. A failed check ends its program. */
#ifndef BJ_CHECK_H
#define BJ_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__, __func__)
#define CHECK_CONTAINS(text, part) check(strstr((text), (part)) != NULL, (text), __FILE__, __LINE__, __func__)

static inline void check(bool holds, const char *what, const char *file, int line, const char *test)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s failed: %s\n", file, line, test, what);
        abort();
    }
}

#endif
