/* Named cases, and the checks inside them. The cases' own bookkeeping calls PMPI_*, which the library never sees. */
#ifndef CHECK_H
#define CHECK_H

#include <bluejay.h>
#include <dlfcn.h>
#include <limits.h>
#include <mpi.h>
#include <stdbool.h>

/* One program serves with the library preloaded and with it linked. */
#pragma weak bluejay_last_call_offloaded
#pragma weak bluejay_counter
#pragma weak bluejay_collective_counter
#pragma weak bluejay_alloc
#pragma weak bluejay_free

#define KIB (1 << 10)
#define MIB (1 << 20)
#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Every rank runs every case. A list of cases ends with {0}. */
struct test_case {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define CASE(function) {#function, function}
/* clang-format on */

/* Fails the case but goes on, so that the other ranks are not left waiting. Any thread may check. */
#define CHECK(condition, ...) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, __VA_ARGS__))

/* A program that is linked to the PMPI name of a wait or test gets no persistent request offloaded. */
#define PAST_THE_LIBRARY(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, "P" #name))

/* For what a case cannot go on without. */
#define REQUIRE(condition) ((condition) ? (void)0 : check_abort(__FILE__, __LINE__, #condition))

void check_fail(const char *file, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));
void check_abort(const char *file, int line, const char *condition) __attribute__((noreturn));

/* Whether a check of this rank has failed in the current case. */
bool check_has_failed(void);

/* Runs a case against a deadline. Rank 0 prints "passed NAME" or "failed NAME". */
bool check_run(const struct test_case *test);

/* Collective. Makes an empty file for all ranks, which share a machine. One of them must remove it. */
void make_shared_file(char path[PATH_MAX]);

int world_rank(void);
int world_size(void);

#endif
