/* Endpoints as text and as socket addresses, and the search for an address that an RDMA port has. */
#ifndef BJ_RDMACM_ADDRESS_H
#define BJ_RDMACM_ADDRESS_H

#include "transport.h"

#include <netinet/in.h>

union bj_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct bj_address_text {
    char text[80];
};

/* Reads HOST:PORT or [IPV6]:PORT. With no host it takes that of an active RDMA port, and with no port, 0. */
int bj_address_parse(const char *endpoint, union bj_address *address, struct bj_error *error);

/* Finds an address of an active RDMA port, IPv4 if there is one. `outcome` says which it is, or why there is none. */
int bj_address_discover(union bj_address *address, struct bj_error *outcome);

/* `source` must be IPv4 or IPv6. */
union bj_address bj_address_copy(const struct sockaddr *source);

uint16_t bj_address_port(const union bj_address *address);
void bj_address_set_port(union bj_address *address, uint16_t port);

/* Gives what bj_address_parse reads, leaving out a port of 0. */
struct bj_address_text bj_address_format(const union bj_address *address);

#endif
