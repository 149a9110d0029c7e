#include "hostmpi/release_hook.h"

#include "base.h"
#include "hostmpi/hostmpi.h"
#include "hostmpi/symbols.h"
#include "memory/watch.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Above 32 MiB, glibc's malloc always maps a block by itself and unmaps it when it is freed. */
#define PROBE_BYTES ((size_t)33 << 20)

typedef void release_callback(void *address, size_t bytes, void *context, bool from_allocator);

static int (*unregister_release)(release_callback *callback);

static void on_release(void *address, size_t bytes, void *context, bool from_allocator)
{
    (void)context, (void)from_allocator;
    bj_watch_on_release((uintptr_t)address, bytes);
}

static bool subscribe(void)
{
    void *framework = bj_symbol_find(bj_mpi.scope, "opal_memory_base_framework");
    int (*open_framework)(void *, int) = bj_symbol_find(bj_mpi.scope, "mca_base_framework_open");
    int (*support_level)(void) = bj_symbol_find(bj_mpi.scope, "opal_mem_hooks_support_level");
    int (*register_release)(release_callback *, void *) =
        bj_symbol_find(bj_mpi.scope, "opal_mem_hooks_register_release");
    unregister_release = bj_symbol_find(bj_mpi.scope, "opal_mem_hooks_unregister_release");
    if (framework == NULL || open_framework == NULL || support_level == NULL || register_release == NULL ||
        unregister_release == NULL) {
        return false;
    }
    return open_framework(framework, 0) == 0 && support_level() > 0 && register_release(on_release, NULL) == 0;
}

static bool sees_munmap(void)
{
    void *page = mmap(NULL, bj_page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) {
        return false;
    }
    struct bj_watch *watch = bj_watch_add((uintptr_t)page, bj_page_bytes());
    munmap(page, bj_page_bytes());
    bool seen = bj_watch_has_tripped(watch);
    bj_watch_remove(watch);
    return seen;
}

/* An allocator may keep a freed block's pages. What it must not do is unmap them unseen. */
static bool sees_free(void)
{
    void *block = malloc(PROBE_BYTES);
    if (block == NULL) {
        return false;
    }
    volatile uintptr_t middle_page = ((uintptr_t)block + PROBE_BYTES / 2) & ~(bj_page_bytes() - 1);
    struct bj_watch *watch = bj_watch_add((uintptr_t)block, PROBE_BYTES);
    free(block);
    bool seen = bj_watch_has_tripped(watch);
    bj_watch_remove(watch);
    return seen || msync((void *)middle_page, bj_page_bytes(), MS_ASYNC) == 0;
}

bool bj_release_hook_install(void)
{
    if (!subscribe()) {
        unregister_release = NULL;
        return false;
    }
    return sees_munmap() && sees_free();
}

void bj_release_hook_remove(void)
{
    if (unregister_release != NULL) {
        unregister_release(on_release);
        unregister_release = NULL;
    }
}
