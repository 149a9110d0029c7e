/*
 * What a host and a server say on a new socket. The host sends a hello with its shared memory, and the server answers
 * with a reply. After a reply of EPERM the host may send its hello again.
 */
#ifndef BJ_LOCAL_HANDSHAKE_H
#define BJ_LOCAL_HANDSHAKE_H

#include "support.h"

#include <sys/socket.h>
#include <sys/un.h>

/* Raised whenever these packets or the layout of the shared memory change. */
#define BJ_LOCAL_VERSION 1

/* Added to the version for a read-only lane. */
#define BJ_HELLO_READ_ONLY (UINT64_C(1) << 32)

enum bj_hello_fd {
    BJ_HELLO_LANE_FD,
    BJ_HELLO_REGIONS_FD,
    BJ_HELLO_FDS,
};

/* The server reads the probe, a random word in the host's private memory, to learn that it can reach this process. */
struct bj_hello {
    uint64_t version;
    uint64_t probe_address;
    uint64_t probe_value;
};

struct bj_hello_reply {
    int32_t code; /* 0, or an errno */
    struct bj_error cause;
};

/* Gives the abstract socket address of an endpoint. Returns its length, or -EINVAL. */
int bj_local_address(const char *endpoint, struct sockaddr_un *address, struct bj_error *error);

/* Returns a non-blocking socket, or a negative errno. */
int bj_local_socket(struct bj_error *error);

/* Returns whether it was sent. */
bool bj_hello_send(int socket_fd, const struct bj_hello *hello, const int fds[BJ_HELLO_FDS]);

/* Returns 0 and descriptors that the caller must close, -EAGAIN if nothing has come yet, or another negative errno. */
int bj_hello_receive(int socket_fd, struct bj_hello *hello, int fds[BJ_HELLO_FDS], struct bj_error *error);

#endif
