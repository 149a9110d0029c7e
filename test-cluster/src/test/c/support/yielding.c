/* MPICH on UCX spins without yielding, so ranks that share a core would wait a time slice for each message. */
#include <mpi.h>

#ifdef MPICH_NAME

#include <dlfcn.h>
#include <sched.h>
#include <stddef.h>

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*_Atomic next)(void *);
    if (next == NULL) {
        next = dlsym(RTLD_NEXT, "ucp_worker_progress");
    }
    unsigned work = next(worker);
    if (work == 0) {
        sched_yield();
    }
    return work;
}

#endif
