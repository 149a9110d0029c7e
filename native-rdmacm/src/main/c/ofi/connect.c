#include "connect.h"

#include "failure.h"
#include "handshake.h"
#include "link_state.h"
#include "progress.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>

struct attempt {
    struct ofi_lane *lane;
    struct fid_pep *listener;
    uint64_t token;
    int64_t deadline_ns;
    bool read_only;
    struct bj_error *error;
};

/* Returns false once the deadline has passed. */
static bool await(struct pollfd *ready, nfds_t count, int64_t deadline_ns)
{
    int64_t left_ns = deadline_ns - bj_now_ns();
    if (left_ns > 0) {
        struct timespec timeout = bj_to_timespec(MIN(left_ns, BJ_LONGEST_WAIT_NS));
        ppoll(ready, count, &timeout, NULL);
    }
    return left_ns > 0;
}

static int connect_control(struct attempt *attempt, const union bj_address *server)
{
    struct pollfd control = {.fd = attempt->lane->control_fd, .events = POLLOUT};
    int code = connect(control.fd, &server->any, sizeof *server) == 0 ? 0 : errno;
    while (code == EINPROGRESS) {
        if (!await(&control, 1, attempt->deadline_ns)) {
            return bj_fail(attempt->error, ETIMEDOUT, "its machine does not answer");
        }
        if (control.revents != 0) {
            getsockopt(control.fd, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){sizeof code});
        }
    }
    if (code == ECONNREFUSED || code == ECONNRESET) {
        return bj_fail(attempt->error, ECONNREFUSED, "nobody listens there");
    }
    if (code != 0) {
        errno = code;
        return bj_fail(attempt->error, code == EHOSTUNREACH ? ETIMEDOUT : code, "%m");
    }
    return bj_ofi_keep_alive(control.fd, attempt->lane->owner->base.transport->peer_timeout_ns, attempt->error);
}

static int listen_for_server(struct attempt *attempt, struct fi_info *info, union bj_address *address)
{
    struct fid_pep *listener = NULL;
    int status = fi_passive_ep(attempt->lane->owner->fabric, info, &listener, NULL);
    if (status == 0) {
        attempt->listener = listener;
        status = fi_pep_bind(listener, &attempt->lane->events->fid, 0);
    }
    if (status == 0) {
        status = fi_listen(listener);
    }
    if (status == 0) {
        status = fi_getname(&listener->fid, address, &(size_t){sizeof *address});
    }
    return status == 0 ? 0 : bj_ofi_fail(attempt->error, status, "listen for the server");
}

static int greet(struct attempt *attempt, struct fi_info *info)
{
    union bj_address address = {.v6 = {0}};
    int status = bj_random_word(&attempt->token, attempt->error);
    if (status == 0) {
        status = listen_for_server(attempt, info, &address);
    }
    if (status < 0) {
        return status;
    }
    struct ofi_greeting greeting = bj_ofi_greeting(attempt->lane, attempt->token, bj_address_port(&address));
    /* If the server has hung up already, its reason is on the control socket. */
    send(attempt->lane->control_fd, &greeting, sizeof greeting, MSG_NOSIGNAL);
    return 0;
}

/* Only the server that read our greeting knows the token. */
static int on_request(struct attempt *attempt, const struct ofi_connection_event *event)
{
    struct ofi_lane *lane = attempt->lane;
    if (lane->endpoint != NULL || event->greeting.token != attempt->token) {
        fi_reject(attempt->listener, event->request->handle, NULL, 0);
        return 0;
    }
    lane->peer = event->greeting;
    int status = bj_ofi_open_endpoint(lane, event->request, attempt->error);
    if (status < 0) {
        if (lane->endpoint == NULL) {
            fi_reject(attempt->listener, event->request->handle, NULL, 0);
        }
        return status;
    }
    status = fi_accept(lane->endpoint, NULL, 0);
    return status == 0 ? 0 : bj_ofi_fail(attempt->error, status, "accept the server");
}

static int read_refusal(struct attempt *attempt)
{
    char reason[BJ_TEXT_BYTES / 2] = "";
    ssize_t bytes = recv(attempt->lane->control_fd, reason, sizeof reason - 1, 0);
    if (bytes <= 0) {
        return bj_fail(attempt->error, ECONNREFUSED, "the server hung up");
    }
    return bj_fail(attempt->error, EPROTO, "the server refused: %s", bj_make_printable(reason));
}

static int await_server(struct attempt *attempt)
{
    struct pollfd ready[] = {{.fd = attempt->lane->control_fd, .events = POLLIN},
                             {.fd = attempt->lane->events_fd, .events = POLLIN}};
    for (;;) {
        struct ofi_connection_event event;
        int status = bj_ofi_take_event(attempt->lane, &event, attempt->error);
        if (status > 0 && event.kind == FI_CONNECTED) {
            return 0;
        }
        if (status > 0 && event.kind == FI_CONNREQ) {
            status = on_request(attempt, &event);
            bj_libfabric.freeinfo(event.request);
        } else if (status == 0 && ready[0].revents != 0) {
            return read_refusal(attempt);
        }
        if (status < 0) {
            return status;
        }
        if (!await(ready, 2, attempt->deadline_ns)) {
            return bj_fail(attempt->error, ETIMEDOUT,
                           "the server did not connect back; it is stopped, or a firewall keeps it from this machine");
        }
    }
}

static int shake_hands(struct attempt *attempt, const union bj_address *server, struct fi_info *info)
{
    int status = connect_control(attempt, server);
    if (status == 0) {
        status = bj_ofi_prepare_lane(attempt->lane, attempt->error);
    }
    if (status == 0) {
        status = greet(attempt, info);
    }
    if (status == 0) {
        status = await_server(attempt);
    }
    if (attempt->listener != NULL) {
        fi_close(&attempt->listener->fid);
    }
    return status == 0 ? bj_ofi_start_serving(attempt->lane, attempt->error) : status;
}

static int open_lane(struct ofi_rail *rail, struct attempt *attempt, const union bj_address *server,
                     struct fi_info *info)
{
    int fd = socket(server->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    attempt->lane = fd < 0 ? NULL : bj_ofi_create_lane(rail, fd, server);
    if (attempt->lane == NULL) {
        return bj_fail(attempt->error, errno, "cannot create a lane: %m");
    }
    attempt->lane->base.read_only = attempt->read_only;
    int status = attempt->read_only ? bj_check_spare_descriptors(fd, attempt->error) : 0;
    if (status == 0) {
        status = shake_hands(attempt, server, info);
    }
    if (status < 0) {
        bj_ofi_free_lane(attempt->lane);
        attempt->lane = NULL;
    }
    return status;
}

int bj_ofi_connect(struct bj_rail *base, const struct bj_dial *dial, struct bj_lane **lane, struct bj_error *error)
{
    struct ofi_rail *rail = (struct ofi_rail *)base;
    union bj_address server;
    union bj_address source;
    struct fi_info *info = NULL;
    int status = bj_ofi_parse(rail->provider, dial->endpoint, &server, error);
    if (status == 0 && bj_address_port(&server) == 0) {
        status = bj_fail(error, EINVAL, "the address has no port");
    }
    if (status == 0) {
        status = bj_link_find_source(&server, &source, error);
    }
    if (status == 0) {
        status = bj_ofi_bind(rail, &source, &info, error);
    }
    if (status == 0) {
        struct attempt attempt = {.deadline_ns = dial->deadline_ns, .read_only = dial->read_only, .error = error};
        status = open_lane(rail, &attempt, &server, info);
        *lane = (struct bj_lane *)attempt.lane;
        bj_libfabric.freeinfo(info);
    }
    if (status == 0 && *lane != NULL) {
        (*lane)->crosses_network = bj_address_hosts_differ(server, source);
    }
    return status;
}
