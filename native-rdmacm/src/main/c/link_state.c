#include "link_state.h"

#include "support.h"

#include <errno.h>
#include <ifaddrs.h>
#include <linux/if.h>

static const uint8_t *host_bytes(const union bj_address *address)
{
    return address->any.sa_family == AF_INET ? (const uint8_t *)&address->v4.sin_addr : address->v6.sin6_addr.s6_addr;
}

static bool matches(const struct ifaddrs *entry, const union bj_address *address, bool whole_subnet)
{
    if (entry->ifa_addr == NULL || entry->ifa_netmask == NULL || entry->ifa_addr->sa_family != address->any.sa_family) {
        return false;
    }
    union bj_address own = bj_address_copy(entry->ifa_addr);
    union bj_address mask = bj_address_copy(entry->ifa_netmask);
    size_t bytes = address->any.sa_family == AF_INET ? sizeof own.v4.sin_addr : sizeof own.v6.sin6_addr;
    for (size_t i = 0; i < bytes; i++) {
        if ((host_bytes(&own)[i] ^ host_bytes(address)[i]) & (whole_subnet ? host_bytes(&mask)[i] : UINT8_MAX)) {
            return false;
        }
    }
    return true;
}

/* Fails if some interfaces match, and none of them has a link. */
static int check_interfaces(const union bj_address *address, bool whole_subnet, struct bj_error *error)
{
    struct ifaddrs *entries = NULL;
    if (getifaddrs(&entries) != 0) {
        return 0;
    }
    const struct ifaddrs *best = NULL;
    for (const struct ifaddrs *entry = entries; entry != NULL; entry = entry->ifa_next) {
        if (matches(entry, address, whole_subnet) && (best == NULL || (entry->ifa_flags & IFF_LOWER_UP))) {
            best = entry;
        }
    }
    int status = 0;
    if (best != NULL && !(best->ifa_flags & IFF_LOWER_UP)) {
        status = bj_fail(error, ENETDOWN, "the port of %s is down; %s", best->ifa_name,
                         best->ifa_flags & IFF_UP ? "check its cable and its switch" : "bring it up with ip link");
    }
    freeifaddrs(entries);
    return status;
}

/* Connecting a datagram socket looks up the route and sends nothing. */
static int look_up_route(const union bj_address *address, union bj_address *source, struct bj_error *error)
{
    *source = (union bj_address){.v6 = {0}};
    int fd = socket(address->any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool routed = fd >= 0 && connect(fd, &address->any, sizeof *address) == 0 &&
                  getsockname(fd, &source->any, &(socklen_t){sizeof *source}) == 0;
    int status = routed ? 0 : bj_fail(error, errno, "%m");
    bj_close_fd(fd);
    return status;
}

int bj_link_find_source(const union bj_address *address, union bj_address *source, struct bj_error *error)
{
    int status = look_up_route(address, source, error);
    return status == 0 ? check_interfaces(source, false, error) : status;
}

int bj_link_check_route(const union bj_address *address, struct bj_error *error)
{
    union bj_address source;
    struct bj_error ignored;
    return look_up_route(address, &source, &ignored) == 0 ? check_interfaces(&source, false, error) : 0;
}

int bj_link_check_subnet(const union bj_address *address, struct bj_error *error)
{
    return check_interfaces(address, true, error);
}
