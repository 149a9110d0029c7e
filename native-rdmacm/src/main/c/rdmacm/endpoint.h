/* Which addresses an endpoint may name on rdmacm. */
#ifndef BJ_RDMACM_ENDPOINT_H
#define BJ_RDMACM_ENDPOINT_H

#include "address.h"

/* Reads HOST:PORT or [IPV6]:PORT. With no host it takes that of an active RDMA port, and with no port, 0. */
int bj_rdmacm_parse(const char *endpoint, union bj_address *address, struct bj_error *error);

#endif
