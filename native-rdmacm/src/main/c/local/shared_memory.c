#include "shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int bj_shared_memory_create(const char *name, size_t bytes, struct bj_error *error)
{
    int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && ftruncate(fd, (off_t)bytes) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
        return fd;
    }
    int status = bj_fail(error, errno, "cannot create %zu bytes of shared memory: %m", bytes);
    bj_close_fd(fd);
    return status;
}

void *bj_shared_memory_map(int fd, size_t bytes, int protection, struct bj_error *error)
{
    struct stat file;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &file) < 0 || (size_t)file.st_size != bytes) {
        bj_fail(error, EPROTO, "the shared memory is not sealed at %zu bytes", bytes);
        return NULL;
    }
    void *memory = mmap(NULL, bytes, protection, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        bj_fail(error, errno, "cannot map %zu bytes of shared memory: %m", bytes);
        return NULL;
    }
    return memory;
}
