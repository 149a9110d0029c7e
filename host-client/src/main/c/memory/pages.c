#include "memory/pages.h"

#include "base.h"
#include "memory/mappings.h"
#include "memory/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Newer than some distributions' headers. They came with Linux 5.11, 5.18 and 6.7. */
#define USER_MODE_ONLY 1
#define FEATURE_EXACT_ADDRESS (1 << 11)
#define FEATURE_WP_ASYNC (1 << 15)

#define EVENTS (UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE | UFFD_FEATURE_EVENT_REMAP)

/* Enough for another thread's change to pass, even if all share a core. */
#define CATCH_UP_TURNS 8

static atomic_int events_fd = -1;
static atomic_int stop_fd = -1;

/* Odd from before events are read until they have tripped their watches. */
static atomic_uint reader_steps;

static void on_event(const struct uffd_msg *event)
{
    if (event->event == UFFD_EVENT_REMAP) {
        bj_watch_on_release(event->arg.remap.from, event->arg.remap.len);
        bj_watch_on_release(event->arg.remap.to, event->arg.remap.len);
    } else {
        bj_watch_on_release(event->arg.remove.start, event->arg.remove.end - event->arg.remove.start);
    }
}

/* A child must do this too. While any process holds the descriptor, changes to our pages wait for a reader. */
static void close_descriptors(void)
{
    syscall(SYS_close, atomic_exchange(&events_fd, -1));
    syscall(SYS_close, atomic_exchange(&stop_fd, -1));
}

/*
 * Whoever changed the pages sleeps until this has read the event, perhaps inside malloc. So it takes no lock, and calls
 * nothing that a tool may have wrapped.
 */
static void *read_events(void *unused)
{
    struct pollfd fds[] = {{.fd = events_fd, .events = POLLIN}, {.fd = stop_fd, .events = POLLIN}};
    while (syscall(SYS_ppoll, fds, 2, NULL, NULL, 0) < 0 || (fds[0].revents == POLLIN && fds[1].revents == 0)) {
        struct uffd_msg event;
        reader_steps++;
        if (syscall(SYS_read, fds[0].fd, &event, sizeof event) == sizeof event) {
            on_event(&event);
        }
        reader_steps++;
    }
    close_descriptors();
    return unused;
}

/* The program's signal handlers must not run on it. */
static bool start_reader(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t reader;
    int code = pthread_create(&reader, NULL, read_events, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (code == 0) {
        pthread_setname_np(reader, "bluejay-pages");
        pthread_detach(reader);
    }
    errno = code;
    return code == 0;
}

/* Returns a descriptor and all the features that the kernel has, or -1. One for user mode needs no privilege. */
static int open_with(uint64_t *features)
{
    int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | USER_MODE_ONLY);
    struct uffdio_api api = {.api = UFFD_API, .features = *features};
    if (fd >= 0 && ioctl(fd, UFFDIO_API, &api) != 0) {
        close(fd);
        return -1;
    }
    *features = api.features;
    return fd;
}

/* Before Linux 5.15, the end of one thread's change hid another's. A later feature shows that the fix was backported.
 */
static bool counts_changes(uint64_t features)
{
    struct utsname system;
    return (features & FEATURE_EXACT_ADDRESS) != 0 || (uname(&system) == 0 && strverscmp(system.release, "5.15") >= 0);
}

/* It runs one thread at a time, so the reader would never get to wake the one that waits for it. */
static bool is_under_valgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded != NULL && strstr(preloaded, "vgpreload_core") != NULL;
}

/* This also waits until the reader is past its start, which may allocate. */
static bool hears_of_munmap(void)
{
    size_t page = bj_page_bytes();
    /* Its neighbours keep the page from merging with the program's mappings. */
    char *guarded = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (guarded == MAP_FAILED) {
        return false;
    }
    uintptr_t probe = (uintptr_t)guarded + page;
    bool subscribed = mprotect(guarded + page, page, PROT_READ) == 0 && !bj_pages_confirm(probe, page) &&
                      bj_pages_subscribe(probe, page) && bj_pages_confirm(probe, page);
    struct bj_watch *watch = bj_watch_add(probe, page);
    munmap(guarded, 3 * page);
    bj_pages_settle();
    bool heard = subscribed && bj_watch_has_tripped(watch);
    bj_watch_remove(watch);
    return heard;
}

static bool refuse(struct bj_error *error, const char *cause, int code)
{
    snprintf(error->text, sizeof error->text, "%s%s%s", cause, code != 0 ? ": " : "", code != 0 ? strerror(code) : "");
    return false;
}

bool bj_pages_start(struct bj_error *error)
{
    if (is_under_valgrind()) {
        return refuse(error, "the program runs under valgrind", 0);
    }
    uint64_t features = EVENTS;
    int inquiry_fd = open_with(&features);
    if (inquiry_fd < 0) {
        return refuse(error, "the kernel or a container refuses userfaultfd", errno);
    }
    close(inquiry_fd);
    if (!counts_changes(features)) {
        return refuse(error, "the kernel is older than Linux 5.15", 0);
    }
    /* Nothing is ever protected, so all that this feature does is to admit the program's own file. */
    features = EVENTS | (features & FEATURE_WP_ASYNC);
    pthread_atfork(NULL, NULL, close_descriptors);
    events_fd = open_with(&features);
    stop_fd = eventfd(0, EFD_CLOEXEC);
    if (events_fd < 0 || stop_fd < 0 || !start_reader()) {
        int code = errno;
        close_descriptors();
        return refuse(error, "the thread that reads userfaultfd cannot start", code);
    }
    return hears_of_munmap() || refuse(error, "this kernel's userfaultfd cannot watch pages", 0);
}

void bj_pages_stop(void)
{
    eventfd_write(stop_fd, 1);
}

/* Registering a part of a mapping would split it, and the program's own mremap of the whole would then fail. */
static bool find_mappings(uintptr_t address, size_t bytes, struct uffdio_range *whole)
{
    struct bj_range range = {address, address + bytes};
    bool found = bj_mappings_widen_if_private(&range);
    *whole = (struct uffdio_range){range.start, range.end - range.start};
    return found;
}

bool bj_pages_subscribe(uintptr_t address, size_t bytes)
{
    struct uffdio_register request = {.mode = UFFDIO_REGISTER_MODE_WP};
    if (!find_mappings(address, bytes, &request.range)) {
        return false;
    }
    /* A watch on a mapping that came unreported would look sound again from here on. */
    if (!bj_pages_confirm(request.range.start, request.range.len)) {
        bj_watch_on_release(request.range.start, request.range.len);
    }
    return ioctl(events_fd, UFFDIO_REGISTER, &request) == 0;
}

void bj_pages_pause(uintptr_t address, size_t bytes)
{
    struct uffdio_range whole;
    if (find_mappings(address, bytes, &whole)) {
        ioctl(events_fd, UFFDIO_UNREGISTER, &whole);
    }
}

void bj_pages_resume(uintptr_t address, size_t bytes)
{
    struct uffdio_register request = {.mode = UFFDIO_REGISTER_MODE_WP};
    if (!find_mappings(address, bytes, &request.range) || ioctl(events_fd, UFFDIO_REGISTER, &request) != 0) {
        bj_watch_on_release(address, bytes);
    }
}

void bj_pages_settle(void)
{
    for (unsigned steps = reader_steps; steps % 2 == 1 && steps == reader_steps;) {
        sched_yield();
    }
}

/*
 * Asks to resolve a kind of fault that private memory never has, and learns from the refusal, whatever the size:
 *
 *     EAGAIN  A change is unread. The kernel unmaps first and reports afterwards, and in between another thread can
 *             map the address and post on it.
 *     ENOENT  The range is not within one subscribed mapping. shmat replaces a mapping with no report.
 *     EINVAL  It is. Huge pages, and a program whose file lies in tmpfs, say so in other ways; those become 0 too.
 */
static int ask_about(uintptr_t start, size_t bytes)
{
    struct uffdio_continue request = {.range = {start, bytes}, .mode = UFFDIO_CONTINUE_MODE_DONTWAKE};
    int code = ioctl(events_fd, UFFDIO_CONTINUE, &request) == 0 ? 0 : errno;
    return code == EINVAL || code == EFAULT || code == EEXIST ? 0 : code;
}

/* Where the range spans mappings, the step halves to find each boundary, and doubles behind it. */
bool bj_pages_confirm(uintptr_t address, size_t bytes)
{
    size_t page = bj_page_bytes();
    uintptr_t start = address & ~(page - 1);
    size_t pages_left = (address + bytes - 1 - start) / page + 1;
    size_t step = pages_left;
    for (int turns = 0; pages_left > 0;) {
        int code = ask_about(start, step * page);
        if (code == 0) {
            start += step * page;
            pages_left -= step;
            step = MIN(2 * step, pages_left);
        } else if (code == ENOENT && step > 1) {
            step /= 2;
        } else if (code == EAGAIN && turns++ < CATCH_UP_TURNS) {
            sched_yield();
        } else {
            return false;
        }
    }
    bj_pages_settle();
    return true;
}
