#include "front/handover.h"

#include "aside.h"
#include "base.h"
#include "bindings/table.h"
#include "front/tools.h"
#include "symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The running library may be any MPI, and MPICH's limit is the largest. */
#define VERSION_BYTES 8192
#define NAME_BYTES 64

#define OPEN_MPI "Open MPI v"

void (*bj_handover_count_call)(enum bluejay_collective collective);

static char folder[PATH_MAX];
static void *core;
static void (*_Atomic on_release)(uintptr_t address, size_t bytes);
static void *family;
static char cause[PATH_MAX + 512]; /* why there is no family */

/* A launcher preloads a link, and may remove it before a rank calls MPI. The program may also change its folder. */
__attribute__((constructor)) static void find_folder(void)
{
    Dl_info own;
    if (folder[0] == '\0' && dladdr((void *)find_folder, &own) != 0 && realpath(own.dli_fname, folder) != NULL) {
        *strrchr(folder, '/') = '\0';
    }
}

static void *load_beside(const char *name)
{
    char path[PATH_MAX + 2 * NAME_BYTES];
    find_folder(); /* for a caller in an earlier constructor */
    snprintf(path, sizeof path, "%s/libbluejay-%s.so", folder, name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static void load_core(void)
{
    core = load_beside("core");
    if (core == NULL) {
        snprintf(cause, sizeof cause, "%s; link to libbluejay.so, or copy its whole folder", dlerror());
    } else {
        on_release = dlsym(core, "bj_watch_on_release");
    }
}

void bj_handover_on_release(uintptr_t address, size_t bytes)
{
    void (*tell)(uintptr_t, size_t) = on_release;
    if (tell != NULL) {
        tell(address, bytes);
    }
}

static bool has_core(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_core);
    return core != NULL;
}

void *bj_handover_core_symbol(const char *symbol)
{
    return has_core() ? dlsym(core, symbol) : NULL;
}

static void *find_in_family(const char *kind, const char *name)
{
    char symbol[NAME_BYTES];
    snprintf(symbol, sizeof symbol, "bj_%s_%s", kind, name);
    return family != NULL ? dlsym(family, symbol) : NULL;
}

/* What the program has loaded with RTLD_LOCAL does not follow us. */
static void *find_next(const char *symbol)
{
    void *next = dlsym(RTLD_NEXT, symbol);
    if (next == NULL) {
        next = bj_symbol_find_other(symbol, dlsym(RTLD_DEFAULT, symbol));
    }
    if (next == NULL) {
        next = find_in_family("substitute", symbol);
    }
    if (next == NULL) {
        bj_log("this program calls %s, but has loaded no shared library that defines it; link it with its MPI", symbol);
        exit(EXIT_FAILURE);
    }
    return next;
}

/* Only MPICH's own ABI has MPIR_Dup_fn. The same MPIs with the standard's ABI give the same version, but lack it. */
static bool name_family(const char *version, char name[NAME_BYTES])
{
    if (strncmp(version, OPEN_MPI, strlen(OPEN_MPI)) == 0) {
        long major = strtol(version + strlen(OPEN_MPI), NULL, 10);
        snprintf(name, NAME_BYTES, major == 4 || major == 5 ? "openmpi" : "openmpi%ld", major);
        return true;
    }
    snprintf(name, NAME_BYTES, "mpich");
    return bj_symbol_find("MPIR_Dup_fn") != NULL;
}

static void *load_family(const char *version)
{
    char name[NAME_BYTES];
    if (!name_family(version, name)) {
        snprintf(cause, sizeof cause,
                 "this program runs on %.100s, and Bluejay knows only Open MPI and the ABI of MPICH; "
                 "see \"Adding a host MPI\" in its architecture.md",
                 version);
        return NULL;
    }
    void *library = load_beside(name);
    __typeof__(bj_family_start) *start = library != NULL ? dlsym(library, "bj_family_start") : NULL;
    if (start == NULL) {
        snprintf(cause, sizeof cause,
                 "Bluejay has no library for %.100s; add one with bluejay-rebuild /path/to/mpicc (%s)", version,
                 dlerror());
        return NULL;
    }
    const char *missing = start(find_next);
    if (missing != NULL) {
        snprintf(cause, sizeof cause, "libbluejay needs %s, which %.100s does not export", missing, version);
        return NULL;
    }
    return library;
}

static void hand_over(void)
{
    if (bj_tools_follow_another_libbluejay() || !has_core()) {
        return;
    }
    int (*get_version)(char *, int *) = bj_symbol_find("PMPI_Get_library_version");
    if (get_version != NULL) {
        char version[VERSION_BYTES] = "";
        get_version(version, &(int){0});
        version[strcspn(version, ",\n")] = '\0';
        family = load_family(version);
    } else {
        /* Whichever MPI that will be, the program's handles are the shim's own. */
        snprintf(cause, sizeof cause,
                 "this program reaches MPI through a library that loads it later; link the program with MPI itself");
    }
    if (family == NULL) {
        bj_handover_count_call = dlsym(core, "bj_aside_count_call");
    }
}

static void *find_entry(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hand_over);
    return find_in_family("entry", name);
}

void *bj_handover_target(const char *symbol)
{
    void *entry = find_entry(symbol);
    return entry != NULL ? entry : find_next(symbol);
}

static void stand_aside(void)
{
    __typeof__(bj_aside_start) *start = bj_handover_core_symbol("bj_aside_start");
    if (start == NULL && bj_launcher_rank() == 0) {
        bj_log("%s", cause);
    }
    if (start != NULL ? !start(cause) : bj_tools_mode_is("always")) {
        /* MPI_Finalize waits for all ranks, so the launcher kills none before rank 0 has printed the cause. */
        ((int (*)(void))find_next("MPI_Finalize"))();
        exit(EXIT_FAILURE);
    }
}

int bj_handover_after_init(int status)
{
    /* Some MPIs build their Fortran MPI_Init on the C one. */
    if (status != 0 || !bj_tools_note_first_init() || bj_tools_follow_another_libbluejay()) {
        return status;
    }
    void (*start)(bool) = find_entry("after_init");
    if (start != NULL) {
        start(!bj_tools_hide_requests());
    } else {
        stand_aside();
    }
    return status;
}
