#include "endpoint.h"

#include "discovery.h"

/* The connection manager takes these for "any device", and RoCE then fails to route them. */
static bool is_loopback_or_wildcard(const union bj_address *address)
{
    if (address->any.sa_family == AF_INET) {
        uint32_t network = ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT;
        return network == IN_LOOPBACKNET || network == 0;
    }
    return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr) || IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

int bj_rdmacm_parse(const char *endpoint, union bj_address *address, struct bj_error *error)
{
    static const struct bj_address_rules rules = {
        .choose = bj_rdmacm_discover,
        .refuses = is_loopback_or_wildcard,
        .refusal = "is a loopback or wildcard address, which no RDMA device has; give the address of an RDMA port, or "
                   "leave the host out",
    };
    return bj_address_read(endpoint, &rules, address, error);
}
