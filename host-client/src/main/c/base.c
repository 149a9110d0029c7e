#include "base.h"

#include <pthread.h>
#include <search.h>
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

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * BJ_NS_PER_SECOND + now.tv_nsec;
}

int64_t bj_clock_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

int64_t bj_coarse_clock_ns(void)
{
    return read_ns(CLOCK_MONOTONIC_COARSE);
}

int bj_launcher_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID", NULL};
    for (const char *const *name = names; *name != NULL; name++) {
        const char *value = getenv(*name);
        if (value != NULL) {
            return (int)strtol(value, NULL, 10);
        }
    }
    return 0;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void *bj_tree_add(void **tree, void *item)
{
    void **node = tsearch(item, tree, compare_keys);
    if (node == NULL) {
        bj_log("out of memory for a tree");
        abort();
    }
    return *node;
}

void *bj_tree_find(void *const *tree, uint64_t key)
{
    void **node = tfind(&key, tree, compare_keys);
    return node != NULL ? *node : NULL;
}

void bj_tree_remove(void **tree, uint64_t key)
{
    tdelete(&key, tree, compare_keys);
}

/* Every step is one to one, so neither one hash with two numbers nor two hashes with one number ever collide. */
uint64_t bj_hash(uint64_t hash, uint64_t number)
{
    static const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = (hash + 1) * odd + number;
    for (int round = 0; round < 3; round++) {
        mixed = (mixed ^ mixed >> 31) * odd;
    }
    return mixed;
}
