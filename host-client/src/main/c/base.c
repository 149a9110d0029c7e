#include "base.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void bj_lock(void)
{
    pthread_mutex_lock(&lock);
}

bool bj_try_lock(void)
{
    return pthread_mutex_trylock(&lock) == 0;
}

void bj_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void bj_log(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "bluejay: %s\n", line);
}

void *bj_allocate(size_t count, size_t bytes_each)
{
    void *memory = calloc(count > 0 ? count : 1, bytes_each);
    if (memory == NULL) {
        bj_log("out of memory for %zu records of %zu bytes", count, bytes_each);
        abort();
    }
    return memory;
}

size_t bj_page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

int64_t bj_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * BJ_NS_PER_SECOND + now.tv_nsec;
}
