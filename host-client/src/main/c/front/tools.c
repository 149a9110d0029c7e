#include "front/tools.h"

#include "base.h"
#include "bindings/table.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define NAMES(Name, name, ...) "MPI_" #Name, "mpi_" #name "_", "mpi_" #name "_f08_",

#define LONGEST_NAME_BYTES 64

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

static const char *const REQUEST_CALLS[] = {BJ_REQUEST_CALLS(NAMES) NULL};

/* Whether an object defines or imports it. Only the vDSO, which is of no interest, has its names unrelocated. */
static bool names_symbol(const struct link_map *object, const char *name)
{
    uintptr_t names = 0;
    size_t bytes = 0;
    for (const ElfW(Dyn) *entry = object->l_ld; entry != NULL && entry->d_tag != DT_NULL; entry++) {
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
        bytes = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : bytes;
    }
    return names > object->l_addr && memmem((const void *)names, bytes, name, strlen(name) + 1) != NULL;
}

static bool names_pmpi_request_call(const struct link_map *object)
{
    for (const char *const *name = REQUEST_CALLS; *name != NULL; name++) {
        char twin[LONGEST_NAME_BYTES];
        snprintf(twin, sizeof twin, "%c%s", **name == 'M' ? 'P' : 'p', *name);
        if (names_symbol(object, twin)) {
            return true;
        }
    }
    return false;
}

/* MPI itself and the tools behind us get only the requests that we pass on. */
static bool is_behind(const struct link_map *object)
{
    if (fnmatch("@(mca_|libmca_|libbluejay)*", basename(object->l_name), FNM_EXTMATCH) == 0) {
        return true;
    }
    void *handle = *object->l_name != '\0' ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle == NULL) {
        return false;
    }
    struct link_map *owner = NULL;
    for (const char *const *name = REQUEST_CALLS; *name != NULL && owner != object; name++) {
        Dl_info unused;
        dladdr1(dlsym(handle, *name), &unused, (void **)&owner, RTLD_DL_LINKMAP);
    }
    dlclose(handle);
    return owner == object;
}

bool bj_tools_hide_requests(void)
{
    for (const char *const *name = REQUEST_CALLS; *name != NULL; name++) {
        if (find_hider(*name) != NULL) {
            return true;
        }
    }
    for (const struct link_map *object = _r_debug.r_map; object != NULL; object = object->l_next) {
        if (names_pmpi_request_call(object) && !is_behind(object)) {
            return true;
        }
    }
    return false;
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
