#include "handshake.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The leading zero byte makes the name abstract: it has no file, and it ends with its socket. */
static const char name_prefix[] = "\0bluejay/";

union hello_control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(BJ_HELLO_FDS * sizeof(int))];
};

int bj_local_address(const char *endpoint, struct sockaddr_un *address, struct bj_error *error)
{
    size_t prefix_bytes = sizeof name_prefix - 1;
    size_t limit = sizeof address->sun_path - prefix_bytes;
    size_t bytes = strlen(endpoint);
    if (bytes == 0 || bytes > limit) {
        return bj_fail(error, EINVAL, "a local endpoint is a name of 1 to %zu bytes, not of %zu", limit, bytes);
    }
    address->sun_family = AF_UNIX;
    mempcpy(mempcpy(address->sun_path, name_prefix, prefix_bytes), endpoint, bytes);
    return (int)(offsetof(struct sockaddr_un, sun_path) + prefix_bytes + bytes);
}

int bj_local_socket(struct bj_error *error)
{
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return fd >= 0 ? fd : bj_fail(error, errno, "cannot open a Unix socket: %m");
}

bool bj_hello_send(int socket_fd, const struct bj_hello *hello, const int fds[BJ_HELLO_FDS])
{
    union hello_control control = {.bytes = {0}};
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    control.header.cmsg_len = CMSG_LEN(BJ_HELLO_FDS * sizeof(int));
    memcpy(CMSG_DATA(&control.header), fds, BJ_HELLO_FDS * sizeof(int));
    struct iovec body = {.iov_base = (void *)hello, .iov_len = sizeof *hello};
    struct msghdr packet = {
        .msg_iov = &body, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    return sendmsg(socket_fd, &packet, MSG_NOSIGNAL) >= 0;
}

/* Returns how many descriptors came with the packet. */
static size_t take_fds(struct msghdr *packet, int fds[BJ_HELLO_FDS])
{
    struct cmsghdr *header = CMSG_FIRSTHDR(packet);
    if (header == NULL || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS) {
        return 0;
    }
    _Static_assert(sizeof(union hello_control) == CMSG_LEN(BJ_HELLO_FDS * sizeof(int)), "no room for more descriptors");
    size_t bytes = header->cmsg_len - CMSG_LEN(0);
    memcpy(fds, CMSG_DATA(header), bytes);
    return bytes / sizeof(int);
}

int bj_hello_receive(int socket_fd, struct bj_hello *hello, int fds[BJ_HELLO_FDS], struct bj_error *error)
{
    union hello_control control;
    struct iovec body = {.iov_base = hello, .iov_len = sizeof *hello};
    struct msghdr packet = {
        .msg_iov = &body, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    ssize_t bytes = recvmsg(socket_fd, &packet, MSG_CMSG_CLOEXEC | MSG_TRUNC);
    if (bytes < 0) {
        return bj_fail(error, errno, "the server cannot receive: %m");
    }
    size_t count = take_fds(&packet, fds);
    bool understood = bytes == sizeof *hello && (hello->version & ~BJ_HELLO_READ_ONLY) == BJ_LOCAL_VERSION;
    if (understood && count == BJ_HELLO_FDS) {
        return 0;
    }
    while (count > 0) {
        close(fds[--count]);
    }
    if (understood && (packet.msg_flags & MSG_CTRUNC)) {
        return bj_fail(error, EMFILE, "the server has too many open files; raise its limit with ulimit -n");
    }
    return bj_fail(error, EPROTO, "the server speaks version %d of the local transport; use one release on both sides",
                   BJ_LOCAL_VERSION);
}
