/* The kernel reports a port with no link as an unknown address or as silence, so that is looked for here. */
#ifndef BJ_CARRIER_H
#define BJ_CARRIER_H

#include "address.h"

/* Fails with -ENETDOWN if the interface that the route to `address` leaves by has no link. */
int bj_carrier_check_route(const union bj_address *address, struct bj_error *error);
/* Fails likewise if an interface on the subnet of `address` has none, which may be why no device was found. */
int bj_carrier_check_subnet(const union bj_address *address, struct bj_error *error);

#endif
