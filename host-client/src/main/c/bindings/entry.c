#include "bindings/entry.h"

#include "base.h"
#include "offload/init.h"

bj_next_finder *bj_find_next;
BJ_THREAD_LOCAL bool bj_passing_on;

const char *bj_family_start(bj_next_finder *find_next)
{
    bj_find_next = find_next;
    return bj_hostmpi_load();
}

/* The front calls this once MPI has started, from whichever language. */
void bj_entry_after_init(bool sees_requests)
{
    bj_init_after_mpi(sees_requests);
}
