/*
 * Stands in front of the C library for the calls that take pages away with no report from the kernel. A guard region
 * that is installed and removed again leaves no trace at all.
 *
 * The names have glibc's version, but not as their default. So a program's calls bind to them, while dlsym passes them
 * over: UCX and Open MPI patch what dlsym finds, and that must be the C library's, which malloc calls too.
 */
#include "front/handover.h"

#include <dlfcn.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* From Linux 6.13. */
#define GUARD_INSTALL 102

#ifdef __x86_64__
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

__asm__(".symver bj_unreported_madvise, madvise@" FIRST_GLIBC);
__asm__(".symver bj_unreported_shmat, shmat@" FIRST_GLIBC);
__asm__(".symver bj_unreported_process_madvise, process_madvise@GLIBC_2.36");

static int (*next_madvise)(void *, size_t, int);
static void *(*next_shmat)(int, const void *, int);

/* An allocator may call madvise under its own lock, where dlsym is not safe, and even before this has run. */
__attribute__((constructor)) static void find_next_definitions(void)
{
    next_madvise = dlsym(RTLD_NEXT, "madvise");
    next_shmat = dlsym(RTLD_NEXT, "shmat");
}

int bj_unreported_madvise(void *address, size_t bytes, int advice)
{
    int status =
        next_madvise != NULL ? next_madvise(address, bytes, advice) : (int)syscall(SYS_madvise, address, bytes, advice);
    if (advice == GUARD_INSTALL) {
        bj_handover_on_release((uintptr_t)address, bytes);
    }
    return status;
}

/* Only the kernel can tell whether the ranges may be read, so this trips every watch. */
ssize_t bj_unreported_process_madvise(int pid_fd, const struct iovec *ranges, size_t count, int advice, unsigned flags)
{
    ssize_t bytes = syscall(SYS_process_madvise, pid_fd, ranges, count, advice, flags);
    if (advice == GUARD_INSTALL) {
        bj_handover_on_release(0, SIZE_MAX);
    }
    return bytes;
}

/* bj_pages_confirm finds this too, unless a subscribed mapping has since grown over the place. */
void *bj_unreported_shmat(int segment, const void *address, int flags)
{
    void *attached =
        next_shmat != NULL ? next_shmat(segment, address, flags) : (void *)syscall(SYS_shmat, segment, address, flags);
    if ((flags & SHM_REMAP) != 0) {
        bj_handover_on_release(0, SIZE_MAX);
    }
    return attached;
}
