/* Endpoints as text and as socket addresses. */
#ifndef BJ_ADDRESS_H
#define BJ_ADDRESS_H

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

/* What a provider makes of the host in an endpoint. */
struct bj_address_rules {
    int (*choose)(union bj_address *address, struct bj_error *error); /* when the host is left out */
    bool (*refuses)(const union bj_address *address);
    const char *refusal; /* follows the name of a host whose addresses are all refused */
};

/* Reads HOST:PORT or [IPV6]:PORT. With no port it takes 0. */
int bj_address_read(const char *endpoint, const struct bj_address_rules *rules, union bj_address *address,
                    struct bj_error *error);

/* `source` must be IPv4 or IPv6. */
union bj_address bj_address_copy(const struct sockaddr *source);

/* Whether they differ in more than their ports. */
bool bj_address_hosts_differ(union bj_address one, union bj_address other);

uint16_t bj_address_port(const union bj_address *address);
void bj_address_set_port(union bj_address *address, uint16_t port);

/* Gives what bj_address_read reads, leaving out a port of 0. */
struct bj_address_text bj_address_format(const union bj_address *address);

#endif
