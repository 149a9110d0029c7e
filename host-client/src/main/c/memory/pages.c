#include "memory/pages.h"

#include "base.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

/* Kernels before 5.14 refuse these two kinds of advice even for an empty range, and then cannot tell. */
static bool pages_allow(uintptr_t first, size_t bytes, enum bj_access access)
{
    int advice = access == BJ_ACCESS_REMOTE_WRITE ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
    return madvise((void *)first, bytes, advice) == 0 || errno != EINVAL || madvise((void *)first, 0, advice) != 0;
}

bool bj_pages_allow(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error)
{
    uintptr_t page_mask = bj_page_bytes() - 1;
    uintptr_t first = address & ~page_mask;
    uintptr_t last = (address + bytes - 1) & ~page_mask;
    const char *needed = NULL;
    if (msync((void *)first, last - first + 1, MS_ASYNC) != 0 && errno == ENOMEM) {
        needed = "mapped";
    } else if (!pages_allow(first, last - first + 1, access)) {
        needed = access == BJ_ACCESS_REMOTE_WRITE ? "writable" : "readable";
    } else {
        return true;
    }
    snprintf(error->text, sizeof error->text, "the %zu bytes at %p are not all %s; check the buffer and its counts",
             bytes, (void *)address, needed);
    return false;
}
