/* Loads libfabric, and leaves the process as it found it. */

#include "library.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <rdma/fi_errno.h>
#include <signal.h>
#include <stdlib.h>

#define LIBRARY "libfabric.so.1"
#define CACHE_VARIABLE "FI_MR_CACHE_MAX_COUNT"

struct bj_libfabric bj_libfabric;

static int load_status;
static struct bj_error load_error;

static int find_functions(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        return bj_fail(&load_error, ENOENT,
                       "the ofi transport needs libfabric: install the package libfabric1 (libfabric on RHEL): %.256s",
                       dlerror());
    }
    struct bj_libfabric found = {.getinfo = dlsym(library, "fi_getinfo"),
                                 .dupinfo = dlsym(library, "fi_dupinfo"),
                                 .freeinfo = dlsym(library, "fi_freeinfo"),
                                 .fabric = dlsym(library, "fi_fabric"),
                                 .strerror = dlsym(library, "fi_strerror")};
    if (!found.getinfo || !found.dupinfo || !found.freeinfo || !found.fabric || !found.strerror) {
        return bj_fail(&load_error, ENOENT,
                       LIBRARY " lacks functions of libfabric: install the package libfabric1 (libfabric on RHEL)");
    }
    bj_libfabric = found;
    return 0;
}

/*
 * libfabric reads its settings in the first call. Its cache of registrations would grant every access to a region, and
 * keep the key valid after the region is closed.
 */
static void initialize_without_cache(void)
{
    bool chosen_by_user = getenv(CACHE_VARIABLE) != NULL;
    setenv(CACHE_VARIABLE, "0", 0);
    struct fi_info *providers = NULL;
    if (bj_libfabric.getinfo(FI_VERSION(1, 5), NULL, NULL, FI_PROV_ATTR_ONLY, NULL, &providers) == 0) {
        bj_libfabric.freeinfo(providers);
    }
    if (!chosen_by_user) {
        unsetenv(CACHE_VARIABLE);
    }
}

static void load(void)
{
    /*
     * The PSM libraries that libfabric may link take over SIGSEGV, which a JVM cannot spare even for a moment. These
     * stay set, since the libraries read them again at exit.
     */
    setenv("IPATH_NO_BACKTRACE", "1", 0);
    setenv("HFI_NO_BACKTRACE", "1", 0);
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < NSIG; number++) {
        sigaction(number, NULL, &before[number]);
    }
    load_status = find_functions();
    if (load_status == 0) {
        initialize_without_cache();
    }
    /* For whatever else this build of libfabric links. */
    for (int number = 1; number < NSIG; number++) {
        struct sigaction after;
        if (sigaction(number, NULL, &after) == 0 && after.sa_handler != before[number].sa_handler) {
            sigaction(number, &before[number], NULL);
        }
    }
}

int bj_ofi_load(struct bj_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (load_status < 0) {
        *error = load_error;
    }
    return load_status;
}

int bj_ofi_fail(struct bj_error *error, long status, const char *action)
{
    int code = (int)labs(status);
    return bj_fail(error, code < FI_ERRNO_OFFSET ? code : EIO, "libfabric cannot %s: %s", action,
                   bj_libfabric.strerror(code));
}
