/* The addresses that RDMA ports have. */
#ifndef BJ_RDMACM_ADDRESS_H
#define BJ_RDMACM_ADDRESS_H

#include "address.h"

/* Reads HOST:PORT or [IPV6]:PORT. With no host it takes that of an active RDMA port, and with no port, 0. */
int bj_address_parse(const char *endpoint, union bj_address *address, struct bj_error *error);

/* Finds an address of an active RDMA port, IPv4 if there is one. `outcome` says which it is, or why there is none. */
int bj_address_discover(union bj_address *address, struct bj_error *outcome);

#endif
