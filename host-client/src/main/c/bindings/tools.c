#include "bindings/tools.h"

#include "base.h"
#include "bindings/collectives.h"
#include "hostmpi/hostmpi.h"
#include "hostmpi/symbols.h"
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Thread_local bool bj_tools_passing_on;

static bool saw_init;

static enum bj_mode read_mode(void)
{
    struct bj_settings settings;
    bj_settings_read(&settings, environ, false);
    return settings.policy.mode;
}

static void warn_of_hidden_alltoalls(void)
{
#define NAMES(Name, name, ...) "MPI_" #Name, "mpi_" #name "_", "mpi_" #name "_f08_",
    static const char *const names[] = {BJ_COLLECTIVES(NAMES) NULL};
    for (const char *const *name = names; *name != NULL; name++) {
        const char *hider = bj_symbol_hider(*name);
        if (hider != NULL) {
            bj_log("%s defines %s in front of libbluejay, so the calls that it hands to PMPI are not offloaded; "
                   "load it as a shared library, behind libbluejay",
                   hider, *name);
            return;
        }
    }
}

int bj_tools_after_init(int status)
{
    if (!saw_init && bj_hostmpi_rank_from_launcher() == 0 && read_mode() != BJ_MODE_OFF) {
        warn_of_hidden_alltoalls();
    }
    saw_init = true;
    return status;
}

/* A second libbluejay, behind the first, is meant to see nothing. */
static bool was_bypassed(void)
{
    int (*ask)(int *) = saw_init ? NULL : bj_symbol_find(NULL, "PMPI_Initialized");
    int initialized = 0;
    return ask != NULL && bj_symbol_hider("bluejay_counter") == NULL && ask(&initialized) == MPI_SUCCESS && initialized;
}

/* Nothing of ours need run any sooner in a program whose MPI_Init has gone past us. */
__attribute__((destructor)) static void report_bypass(void)
{
    enum bj_mode mode = was_bypassed() ? read_mode() : BJ_MODE_OFF;
    if (mode != BJ_MODE_OFF && bj_hostmpi_rank_from_launcher() == 0) {
        const char *hider = bj_symbol_hider("MPI_Init");
        bj_log("nothing was offloaded, because %s started MPI without libbluejay; its MPI_Init must come behind ours, "
               "in a shared library",
               hider != NULL ? hider : "the program or a tool");
        if (mode == BJ_MODE_ALWAYS) {
            fflush(NULL);
            _exit(EXIT_FAILURE);
        }
    }
}
