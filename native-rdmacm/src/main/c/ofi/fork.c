/* A forked child must not keep its parent's watches open, or the parent's death would go unnoticed. */
#include "lane.h"

#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ofi_lanes lanes;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void close_watches_in_child(void)
{
    for (struct ofi_lane *lane = LIST_FIRST(&lanes); lane != NULL; lane = LIST_NEXT(lane, process_link)) {
        close(lane->watch_fd);
    }
    LIST_INIT(&lanes);
    release_lock();
}

static void install_handlers(void)
{
    pthread_atfork(take_lock, release_lock, close_watches_in_child);
}

void bj_ofi_keep_from_children(struct ofi_lane *lane)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    take_lock();
    LIST_INSERT_HEAD(&lanes, lane, process_link);
    release_lock();
}

void bj_ofi_close_watch(struct ofi_lane *lane)
{
    take_lock();
    LIST_REMOVE(lane, process_link);
    close(lane->watch_fd);
    release_lock();
}

bool bj_ofi_is_inherited(const struct ofi_rail *rail)
{
    return rail->process != getpid();
}
