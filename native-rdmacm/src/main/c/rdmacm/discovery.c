#include "discovery.h"

#include "device.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>

#define IPV4_LINK_LOCAL_PREFIX 0xA9FE /* 169.254/16 */

static bool is_candidate(const struct ifaddrs *entry, int family)
{
    if (entry->ifa_addr == NULL || entry->ifa_addr->sa_family != family ||
        (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP) {
        return false;
    }
    union bj_address address = bj_address_copy(entry->ifa_addr);
    return family == AF_INET ? ntohl(address.v4.sin_addr.s_addr) >> 16 != IPV4_LINK_LOCAL_PREFIX
                             : !IN6_IS_ADDR_LINKLOCAL(&address.v6.sin6_addr);
}

/* Binding makes the kernel find the port: through the GID table on RoCE, and through IPoIB on InfiniBand. */
static bool is_on_active_port(struct rdma_event_channel *channel, const struct ifaddrs *entry, struct bj_error *outcome)
{
    struct rdma_cm_id *id = NULL;
    if (rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) != 0) {
        return false;
    }
    struct ibv_port_attr port = {0};
    bool active = rdma_bind_addr(id, entry->ifa_addr) == 0 && id->verbs != NULL &&
                  ibv_query_port(id->verbs, id->port_num, &port) == 0 && port.state == IBV_PORT_ACTIVE;
    if (active) {
        union bj_address address = bj_address_copy(entry->ifa_addr);
        snprintf(outcome->text, sizeof outcome->text, "port %d of %s is active, at %s on %s", id->port_num,
                 ibv_get_device_name(id->verbs->device), bj_address_format(&address).text, entry->ifa_name);
    }
    rdma_destroy_id(id);
    return active;
}

static bool search(struct rdma_event_channel *channel, const struct ifaddrs *entries, int family,
                   union bj_address *address, struct bj_error *outcome)
{
    for (const struct ifaddrs *entry = entries; entry != NULL; entry = entry->ifa_next) {
        if (is_candidate(entry, family) && is_on_active_port(channel, entry, outcome)) {
            *address = bj_address_copy(entry->ifa_addr);
            return true;
        }
    }
    return false;
}

int bj_rdmacm_discover(union bj_address *address, struct bj_error *outcome)
{
    struct rdma_event_channel *channel = NULL;
    int status = bj_open_event_channel(&channel, outcome);
    if (status < 0) {
        return status;
    }
    struct ifaddrs *entries = NULL;
    if (getifaddrs(&entries) != 0) {
        status = bj_fail(outcome, errno, "cannot list the network interfaces: %m");
    } else {
        if (!search(channel, entries, AF_INET, address, outcome) &&
            !search(channel, entries, AF_INET6, address, outcome)) {
            status =
                bj_fail(outcome, EADDRNOTAVAIL, "no active RDMA port has an IP address; see rdma link and ip addr");
        }
        freeifaddrs(entries);
    }
    rdma_destroy_event_channel(channel);
    return status;
}
