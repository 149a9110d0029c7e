/* What every part of the library needs: its lock, its log, small allocations and the clock. */
#ifndef BJ_BASE_H
#define BJ_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BJ_NS_PER_SECOND INT64_C(1000000000)

/* Reached without a call. The loader has about 1 KiB for all such variables of libraries that come late, so keep few.
 */
#define BJ_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/*
 * One lock guards the session, the cache and the lists of groups and requests. Its holder calls nothing in MPI, since
 * MPI may call back into this library from any of its functions.
 */
void bj_lock(void);
bool bj_try_lock(void);
void bj_unlock(void);

/* Prints one line on standard error. */
void bj_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory for bookkeeping. Without it a rank could not even tell its peers, so failure stops the process. */
void *bj_allocate(size_t count, size_t bytes_each) __attribute__((returns_nonnull));

size_t bj_page_bytes(void);

int64_t bj_clock_ns(void);

/* The same, up to 10 ms late, for a fifth of the cost. */
int64_t bj_coarse_clock_ns(void);

/* This process's rank as its launcher gives it, for when MPI cannot be asked. */
int bj_launcher_rank(void);

/* For trees of <search.h> whose items begin with a uint64_t key. Adding returns the item that now has that key. */
void *bj_tree_add(void **tree, void *item);
void *bj_tree_find(void *const *tree, uint64_t key);
void bj_tree_remove(void **tree, uint64_t key);

/* Folds a number into a hash. */
uint64_t bj_hash(uint64_t hash, uint64_t number);

#endif
