/* Preloaded into a server on the local transport, it spoils one bit of one large write, for the soak to find. */
#include <dlfcn.h>
#include <stddef.h>
#include <sys/uio.h>

enum {
    LARGE_BYTES = 4096,
    WRITES_SPARED = 20,
};

ssize_t process_vm_writev(pid_t pid, const struct iovec *local, unsigned long local_count, const struct iovec *remote,
                          unsigned long remote_count, unsigned long flags)
{
    static long large_writes;
    if (local_count > 0 && local->iov_len >= LARGE_BYTES && large_writes++ == WRITES_SPARED) {
        ((unsigned char *)local->iov_base)[local->iov_len / 2] ^= 1;
    }
    __typeof__(process_vm_writev) *real = dlsym(RTLD_NEXT, "process_vm_writev");
    return real(pid, local, local_count, remote, remote_count, flags);
}
