#include "support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

int bj_fail(struct bj_error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return -code;
}

char *bj_make_printable(char *text)
{
    for (char *letter = text; *letter != '\0'; letter++) {
        if (*letter < ' ' || *letter > '~') {
            *letter = '?';
        }
    }
    return text;
}

int64_t bj_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * BJ_NS_PER_SECOND + now.tv_nsec;
}

struct timespec bj_to_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / BJ_NS_PER_SECOND, .tv_nsec = ns % BJ_NS_PER_SECOND};
}

int bj_random_word(uint64_t *value, struct bj_error *error)
{
    if (TEMP_FAILURE_RETRY(getrandom(value, sizeof *value, 0)) < 0) {
        return bj_fail(error, errno, "cannot get a random number: %m");
    }
    return 0;
}

void *bj_map_lane_buffers(size_t bytes, struct bj_error *error)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        bj_fail(error, errno, "cannot allocate a lane's buffers: %m");
        return NULL;
    }
    /* A child has no use for these pages, and fork() would copy them where they are pinned. */
    madvise(memory, bytes, MADV_DONTFORK);
    return memory;
}

bool bj_epoll_add(int epoll_fd, int fd, uint32_t events, void *source)
{
    return epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = events, .data.ptr = source}) == 0;
}

int bj_open_eventfd(int epoll_fd, void *source)
{
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd >= 0 && !bj_epoll_add(epoll_fd, fd, EPOLLIN, source)) {
        close(fd);
        return -1;
    }
    return fd;
}

int bj_check_spare_descriptors(int newest_fd, struct bj_error *error)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)newest_fd > limit.rlim_cur / 2) {
        return bj_fail(error, EMFILE, "half of the %llu files that may be open are; raise the limit with ulimit -n",
                       (unsigned long long)limit.rlim_cur);
    }
    return 0;
}

void bj_close_fd(int fd)
{
    if (fd >= 0) {
        close(fd);
    }
}
