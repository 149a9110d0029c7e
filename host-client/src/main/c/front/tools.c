#include "front/tools.h"

#include "base.h"
#include "bindings/table.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define NAMES(Name, name, ...) "MPI_" #Name, "mpi_" #name "_", "mpi_" #name "_f08_",

static bool saw_init;

bool bj_tools_mode_is(const char *mode)
{
    const char *value = getenv("BLUEJAY_MODE");
    return value != NULL && strcasecmp(value, mode) == 0;
}

/* The file of a definition that hides ours, or NULL. A program that takes a function's address may have a mere stub. */
static const char *find_hider(const char *name)
{
    Dl_info own;
    Dl_info first;
    const ElfW(Sym) *entry = NULL;
    bool found = dladdr((void *)find_hider, &own) != 0 &&
                 dladdr1(dlsym(RTLD_DEFAULT, name), &first, (void **)&entry, RTLD_DL_SYMENT) != 0;
    bool hides = found && first.dli_fbase != own.dli_fbase && entry != NULL && entry->st_shndx != SHN_UNDEF;
    return hides ? first.dli_fname : NULL;
}

bool bj_tools_follow_another_libbluejay(void)
{
    return find_hider("bluejay_counter") != NULL;
}

static bool speaks(void)
{
    return bj_launcher_rank() == 0 && !bj_tools_mode_is("off") && !bj_tools_follow_another_libbluejay();
}

static void warn_of_hidden_collectives(void)
{
    static const char *const names[] = {BJ_COLLECTIVES(NAMES) BJ_PERSISTENT_COLLECTIVES(NAMES) NULL};
    for (const char *const *name = names; *name != NULL; name++) {
        const char *hider = find_hider(*name);
        if (hider != NULL) {
            bj_log("%s defines %s in front of libbluejay, so the calls that it hands to PMPI are not offloaded; "
                   "load it as a shared library, behind libbluejay",
                   hider, *name);
            return;
        }
    }
}

bool bj_tools_hide_requests(void)
{
    static const char *const names[] = {BJ_REQUEST_CALLS(NAMES) NULL};
    const char *const *name = names;
    while (*name != NULL && find_hider(*name) == NULL) {
        name++;
    }
    return *name != NULL;
}

bool bj_tools_note_first_init(void)
{
    if (saw_init) {
        return false;
    }
    saw_init = true;
    if (speaks()) {
        warn_of_hidden_collectives();
    }
    return true;
}

static bool was_bypassed(void)
{
    int (*ask)(int *) = saw_init ? NULL : dlsym(RTLD_DEFAULT, "PMPI_Initialized");
    int initialized = 0;
    return ask != NULL && ask(&initialized) == 0 && initialized;
}

/* Nothing of ours need run any sooner in a program whose MPI_Init has gone past us. */
__attribute__((destructor)) static void report_bypass(void)
{
    if (was_bypassed() && speaks()) {
        const char *hider = find_hider("MPI_Init");
        bj_log("nothing was offloaded, because %s started MPI without libbluejay; its MPI_Init must come behind ours, "
               "in a shared library",
               hider != NULL ? hider : "the program or a tool");
        if (bj_tools_mode_is("always")) {
            fflush(NULL);
            _exit(EXIT_FAILURE);
        }
    }
}
