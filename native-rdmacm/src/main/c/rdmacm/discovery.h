/* The search for an IP address that an active RDMA port has. */
#ifndef BJ_RDMACM_DISCOVERY_H
#define BJ_RDMACM_DISCOVERY_H

#include "address.h"

/* Finds an address of an active RDMA port, IPv4 if there is one. `outcome` says which it is, or why there is none. */
int bj_rdmacm_discover(union bj_address *address, struct bj_error *outcome);

#endif
