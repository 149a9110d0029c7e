/* A transport's life: choosing its provider, adding a rail for each device, listening and connecting. */
#include "region.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

#define RETRY_PAUSE_NS (10 * BJ_NS_PER_MS)

#define TRANSPORT(name, ...) extern const struct bj_provider bj_##name##_provider;
#include "transports.def"
#undef TRANSPORT

static const struct bj_provider *const providers[] = {
#define TRANSPORT(name, ...) &bj_##name##_provider,
#include "transports.def"
    NULL};

uint32_t bj_abi_version(void)
{
    return BJ_ABI_VERSION;
}

static const struct bj_provider *find_provider(const char *name, struct bj_error *error)
{
    char known[BJ_TEXT_BYTES] = "";
    for (int i = 0; providers[i] != NULL; i++) {
        size_t length = providers[i]->has_variants ? strcspn(name, "+") : strlen(name);
        if (strlen(name) < BJ_NAME_BYTES && strlen(providers[i]->name) == length &&
            strncmp(providers[i]->name, name, length) == 0) {
            return providers[i];
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i == 0 ? "" : ", ", providers[i]->name);
    }
    bj_fail(error, EINVAL, "there is no transport named '%.64s'; choose one of: %s", name, known);
    return NULL;
}

static int add_rail(struct bj_transport *transport, struct bj_error *error)
{
    if (transport->rail_count == BJ_RAILS) {
        return bj_fail(error, ENOSPC, "a transport uses at most %d devices", BJ_RAILS);
    }
    struct bj_rail *rail = calloc(1, transport->provider->rail_bytes);
    if (rail == NULL) {
        return bj_fail(error, ENOMEM, "cannot open the %s transport: out of memory", transport->name);
    }
    *rail = (struct bj_rail){.transport = transport,
                             .number = transport->rail_count,
                             .epoll_fd = epoll_create1(EPOLL_CLOEXEC),
                             .region_bytes = UINT64_MAX};
    TAILQ_INIT(&rail->handshakes);
    int status = rail->epoll_fd < 0 ? bj_fail(error, errno, "cannot open the %s transport: %m", transport->name)
                                    : transport->provider->open(rail, error);
    if (status < 0) {
        bj_close_fd(rail->epoll_fd);
        free(rail);
    } else {
        transport->rails[transport->rail_count++] = rail;
    }
    return status;
}

static void drop_rails_from(struct bj_transport *transport, int first)
{
    while (transport->rail_count > first) {
        struct bj_rail *rail = transport->rails[--transport->rail_count];
        bj_handshake_expire(rail, INT64_MAX);
        transport->provider->close(rail);
        close(rail->epoll_fd);
        free(rail);
    }
}

int bj_transport_open(const char *name, int peer_timeout_ms, struct bj_transport **opened, struct bj_error *error)
{
    const struct bj_provider *provider = find_provider(name, error);
    if (provider == NULL) {
        return -EINVAL;
    }
    if (peer_timeout_ms <= 0) {
        return bj_fail(error, EINVAL, "the peer time-out is %d ms, but must be above 0", peer_timeout_ms);
    }
    struct bj_transport *transport = calloc(1, sizeof *transport);
    if (transport == NULL) {
        return bj_fail(error, ENOMEM, "cannot open the %s transport: out of memory", name);
    }
    transport->provider = provider;
    snprintf(transport->name, sizeof transport->name, "%s", name);
    transport->variant = transport->name + MIN(strlen(provider->name) + 1, strlen(name));
    transport->peer_timeout_ns = peer_timeout_ms * BJ_NS_PER_MS;
    transport->accepted_lanes.limit = BJ_ACCEPTED_LANES;
    transport->handshakes.limit = BJ_HANDSHAKES;
    TAILQ_INIT(&transport->lanes);
    TAILQ_INIT(&transport->polled);
    LIST_INIT(&transport->regions);
    int status = add_rail(transport, error);
    if (status < 0) {
        free(transport);
        return status;
    }
    *opened = transport;
    return 0;
}

void bj_transport_close(struct bj_transport *transport)
{
    while (!TAILQ_EMPTY(&transport->lanes)) {
        bj_lane_close(TAILQ_FIRST(&transport->lanes));
    }
    while (!LIST_EMPTY(&transport->regions)) {
        bj_region_deregister(transport, &LIST_FIRST(&transport->regions)->base);
    }
    drop_rails_from(transport, 0);
    free(transport);
}

/* Listening or connecting, with the arguments and results of either. */
struct use {
    struct bj_dial dial;
    char *bound; /* NULL to connect */
    struct bj_lane *lane;
    struct bj_error *error;
};

static int attempt(struct bj_rail *rail, struct use *use)
{
    const struct bj_provider *provider = rail->transport->provider;
    if (use->bound != NULL) {
        return provider->listen(rail, use->dial.endpoint, use->bound, use->error);
    }
    int status = provider->connect(rail, &use->dial, &use->lane, use->error);
    if (status == 0) {
        use->lane->rail = rail;
        use->lane->reported = true;
        bj_lane_adopt(use->lane);
    }
    return status;
}

/* Only a provider can tell which device an endpoint needs, so each rail is asked in turn, and then a new one. */
static int find_rail(struct bj_transport *transport, struct use *use)
{
    int known = transport->rail_count;
    int status = -EXDEV;
    for (int rail = 0; status == -EXDEV && rail <= known; rail++) {
        status = rail < known ? 0 : add_rail(transport, use->error);
        if (status == 0) {
            status = attempt(transport->rails[rail], use);
        }
    }
    if (status == 0) {
        transport->in_use = true;
    } else {
        /* A rail that has served nothing may have chosen a device, on which every region would then be pinned. */
        drop_rails_from(transport, transport->in_use ? known : 0);
    }
    return status;
}

int bj_transport_listen(struct bj_transport *transport, const char *endpoint, char bound[BJ_TEXT_BYTES],
                        struct bj_error *error)
{
    struct use use = {.dial.endpoint = endpoint, .error = error};
    use.bound = bound;
    return find_rail(transport, &use);
}

/* Returns whether there is time left for another attempt. */
static bool pause_before_retry(int64_t deadline_ns)
{
    int64_t left_ns = deadline_ns - bj_now_ns();
    if (left_ns > 0) {
        struct timespec pause = bj_to_timespec(MIN(left_ns, RETRY_PAUSE_NS));
        nanosleep(&pause, NULL);
    }
    return bj_now_ns() < deadline_ns;
}

int bj_transport_connect(struct bj_transport *transport, const char *endpoint, int timeout_ms, struct bj_lane **lane,
                         struct bj_error *error)
{
    struct bj_error cause = {""};
    struct use use = {.dial = {endpoint, bj_now_ns() + timeout_ms * BJ_NS_PER_MS, false}, .error = &cause};
    do {
        int status = find_rail(transport, &use);
        if (status == 0) {
            *lane = use.lane;
            return 0;
        }
        if (status != -ECONNREFUSED && status != -ETIMEDOUT) {
            return bj_fail(error, -status, "cannot connect to %s://%.128s: %s", transport->name, endpoint, cause.text);
        }
    } while (pause_before_retry(use.dial.deadline_ns));
    return bj_fail(error, ETIMEDOUT, "timed out after %d ms connecting to %s://%.128s: %s", timeout_ms, transport->name,
                   endpoint, cause.text);
}

int bj_transport_connect_read_only(struct bj_transport *transport, const char *endpoint, int timeout_ms,
                                   struct bj_lane **lane, struct bj_error *error)
{
    if (!transport->in_use) {
        return bj_fail(error, ENOTCONN, "cannot open a read-only lane yet: connect first, which chooses the device");
    }
    struct bj_error cause = {""};
    struct use use = {.dial = {endpoint, bj_now_ns() + timeout_ms * BJ_NS_PER_MS, true}, .error = &cause};
    int status = 0;
    do {
        status = -EXDEV;
        for (int rail = 0; status == -EXDEV && rail < transport->rail_count; rail++) {
            status = attempt(transport->rails[rail], &use);
        }
    } while (status == -ETIMEDOUT && pause_before_retry(use.dial.deadline_ns));
    *lane = use.lane;
    return status == 0
               ? 0
               : bj_fail(error, -status, "cannot connect to %s://%.128s: %s", transport->name, endpoint, cause.text);
}
