/* The first packet on a local socket. The input's first byte says how many descriptors come with the rest. */
#include "check.h"
#include "local/handshake.h"
#include "targets.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define MOST_FDS (BJ_HELLO_FDS + 2)

static void send_packet(int socket_fd, const uint8_t *data, size_t bytes, size_t fd_count)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(MOST_FDS * sizeof(int))];
    } control = {.bytes = {0}};
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    control.header.cmsg_len = CMSG_LEN(fd_count * sizeof(int));
    int fd = STDERR_FILENO;
    for (size_t i = 0; i < fd_count; i++) {
        memcpy(CMSG_DATA(&control.header) + i * sizeof fd, &fd, sizeof fd);
    }
    struct iovec body = {.iov_base = (void *)data, .iov_len = bytes};
    struct msghdr packet = {.msg_iov = &body,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = fd_count == 0 ? 0 : CMSG_SPACE(fd_count * sizeof fd)};
    CHECK(sendmsg(socket_fd, &packet, 0) == (ssize_t)bytes);
}

/* Descriptors are given out from the lowest free one, so any that is kept shows among the first few. */
static uint64_t open_fds(void)
{
    uint64_t set = 0;
    for (int fd = 0; fd < 16; fd++) {
        set |= (uint64_t)(fcntl(fd, F_GETFD) >= 0) << fd;
    }
    return set;
}

void fuzz_hello(const uint8_t *data, size_t bytes)
{
    if (bytes-- == 0) {
        return;
    }
    size_t fd_count = *data++ % (MOST_FDS + 1);
    uint64_t open_before = open_fds();
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends) == 0);
    send_packet(ends[0], data, bytes, fd_count);

    struct bj_hello hello;
    int fds[BJ_HELLO_FDS];
    struct bj_error error = {""};
    int status = bj_hello_receive(ends[1], &hello, fds, &error);
    if (status == 0) {
        CHECK(bytes == sizeof hello && memcmp(&hello, data, bytes) == 0 && hello.version == BJ_LOCAL_VERSION);
        CHECK(fd_count >= BJ_HELLO_FDS);
        for (int i = 0; i < BJ_HELLO_FDS; i++) {
            CHECK(close(fds[i]) == 0);
        }
    } else {
        CHECK(status == -EPROTO && error.text[0] != '\0');
    }
    close(ends[0]);
    close(ends[1]);
    CHECK(open_fds() == open_before);
}
